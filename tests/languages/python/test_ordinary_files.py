"""Files that Python takes without a word, and that its tools or narness stumble on."""

import pytest

pytestmark = pytest.mark.slow
LATIN = b'# -*- coding: latin-1 -*-\nNAME = "caf\xe9"\n'


@pytest.mark.parametrize("moment", ["edit", "gate"])
def test_a_module_with_a_coding_line_blocks_nothing_and_hides_nothing(repo, moment):
    repo.commit({"ruff.toml": "[lint]\nselect = ['F', 'E9']\n", "old.py": LATIN, "new.py": ""})

    def check(files):
        return repo.write(files).check("--moment", moment, "--only", "format,compile,lint")

    assert check({"new.py": "from old import NAME\n\nprint(NAME)\n"}).code == 0
    assert check({"new.py": 'x: int = ""\n'}).located == [("new.py", 1, "invalid-assignment")]
    checked = check({"new.py": "", "old.py": LATIN + b"print(missing)\n"})
    assert checked.located == [("old.py", 3, "F821")]
    assert [each["checkpoint"] for each in checked.report["unchecked"]] == ["compile", "format"]


def test_one_without_a_coding_line_is_a_syntax_error(repo):
    repo.commit({"a.py": ""})
    assert repo.write({"a.py": b'x = "\xe9"\n'}).check("--only", "compile").located == [("a.py", 1, "syntax")]


@pytest.mark.parametrize("top", ["", "src/"])
@pytest.mark.parametrize("inner", ["ns/pkg", "ns/deep/pkg", "ns"])
def test_mypy_checks_a_package_inside_a_namespace_package(repo, top, inner):
    name = inner.replace("/", ".")
    files = {
        f"{top}{inner}/a.py": f"import {name}.b\n\ndef f(x: int) -> int:\n    return x\n",
        f"{top}{inner}/b.py": f"from {name}.a import f\n",
        **({f"{top}{inner}/__init__.py": "from .a import f\n"} if "pkg" in inner else {}),
        "tests/helper.py": "",
        "tests/test_a.py": "import helper\n",
    }
    repo.commit({**files, "pyproject.toml": f'[tool.mypy]\nmypy_path = "{top}"\n'})
    repo.write({f"{top}{inner}/b.py": f"from {name}.a import f\n\nf('')\n"})
    assert repo.check("--only", "compile", "--all").located == [(f"{top}{inner}/b.py", 3, "arg-type")]


def test_an_old_file_whose_name_is_not_utf_8_hides_nothing(repo):
    repo.commit({"caf\udce9.py": "", "new.py": ""})
    checked = repo.write({"new.py": 'x: int = ""\n'}).check("--only", "compile")
    assert checked.located == [("new.py", 1, "invalid-assignment")]
