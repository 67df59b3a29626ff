import os
import sys

import pytest

PRICE = "def net(gross: int) -> int:\n    return gross\n"
WRONG = 'x: int = ""\n'
SHOP = {
    "src/shop/__init__.py": "from shop.price import net as net\n",
    "src/shop/price.py": PRICE,
    "src/shop/cart.py": "from shop import net\n\ntotal = net(1)\n",
    "src/shop/legacy.py": WRONG,
    "src/shop/unparsable.py": "def (:\n",
}
SETTINGS = {
    "mypy": {"mypy.ini": "[mypy]\nfiles = src\nexclude = /made/\npretty = true\njunit_xml = out.xml\n"},
    "pyright": {"pyrightconfig.json": '{"include": ["src"], // ours\n "exclude": ["**/made"],}'},
    "ty": {"ty.toml": '[src]\ninclude = ["src"]\nexclude = ["src/made"]\n'},
}


def places(checked):
    assert checked.result("compile")["status"] != "error", checked.result("compile")["reason"]
    return sorted((path, line) for path, line, _ in checked.located)


@pytest.mark.slow
@pytest.mark.needs("mypy", "pyright")
@pytest.mark.parametrize("tool", SETTINGS)
def test_finds_broken_callers_among_old_faults(repo, tool):
    repo.commit({"pyproject.toml": "", **SETTINGS[tool], **SHOP})
    repo.write(
        {
            "src/shop/price.py": PRICE.replace("gross: int", "gross: int, tax: int"),
            "src/shop/né w.py": b"\xef\xbb\xbfy = 1\r\nx: int = ''",
            "src/made/a.py": WRONG,
            "docs/conf.py": WRONG,
        }
    )
    before = repo.git("status", "--porcelain", "--ignored")
    expected = [("src/shop/cart.py", 3), ("src/shop/né w.py", 2)]
    assert places(repo.check("--only", "compile", "--fast")) == expected
    full = repo.check("--only", "compile")
    assert places(full) == expected
    assert (full.result("compile")["tool"], full.result("compile")["existing"]) == (tool, 2)
    assert "arguments match" in next(each["fix"] for each in full.findings if "cart" in each["path"])
    assert repo.git("status", "--porcelain", "--ignored") == before


@pytest.mark.slow
def test_the_fast_form_reaches_importers_only_through_an_interface(repo):
    def plan(price):
        done = repo.write({"src/shop/price.py": price}).narness(
            "check", "--fast", "--only", "compile", "--plan"
        )
        return done.stdout + done.stderr

    repo.commit({"pyproject.toml": "", **SHOP})
    assert "1 file" in plan(PRICE.replace("return gross", "return gross + 1"))
    # The package's `__init__` imports the name, and one module takes it from there.
    assert "3 files, of which 2 for importing" in plan(PRICE.replace("return gross", "yield gross"))
    repo.write({"src/shop/price.py": None})
    assert places(repo.check("--only", "compile", "--fast")) == [("src/shop/__init__.py", 1)]


@pytest.mark.needs("mypy")
def test_a_nested_project_that_the_settings_leave_out_is_skipped(repo):
    repo.commit({"pyproject.toml": "[tool.mypy]\nfiles = ['src']\n", "demo/pyproject.toml": "", **SHOP})
    repo.write({"demo/a.py": WRONG})
    assert repo.check("--only", "compile").result("compile")["status"] == "skipped"


@pytest.mark.slow
def test_a_syntax_error_is_one_finding(repo):
    repo.commit({"pyproject.toml": "", "a.py": PRICE})
    repo.write({"a.py": "x = 1\ndef (:\n  x = = y\n"})
    assert repo.check("--only", "compile", "--fast").located == [("a.py", 2, "syntax")]


@pytest.mark.slow
@pytest.mark.needs("mypy")
def test_mypys_cache_hides_neither_a_quick_rewrite_nor_a_move(repo):
    def check(text, nanoseconds):
        repo.write({"a.py": text})
        os.utime(repo.root / "a.py", ns=(0, 1_700_000_000 * 10**9 + nanoseconds))
        return places(repo.check("--only", "compile", "--all", "--no-cache"))

    repo.write({"pyproject.toml": "[tool.mypy]\n"})
    assert check("x: int = 10\n", 1) == []
    assert check('x: int = ""\n', 2) == [("a.py", 1)]

    (repo.root / "moved").mkdir()
    (repo.root / "a.py").rename(repo.root / "moved/a.py")
    assert places(repo.check("--only", "compile", "--all")) == [("moved/a.py", 1)]


@pytest.mark.slow
@pytest.mark.needs("mypy")
def test_mypy_gets_past_files_that_would_stop_it(repo):
    repo.write(
        {
            "pyproject.toml": "[tool.mypy]\nstrict = true\n",
            "one/main.py": WRONG,
            "two/main.py": WRONG,
            "tests/helpers.py": WRONG,
            "tests/test_a.py": "import tests.helpers\nimport stray\n\nstray.f()\ndef test(): pass\n",
            "stray.py": "break\n",
            "comment.py": "y = 1  # type: ignore[\n" + WRONG,
            "stubbed.py": WRONG,
            "stubbed.pyi": "x: int\n",
        }
    )
    findings = repo.check("--only", "compile", "--all").findings
    assert sorted((each["path"], each["rule"], each["severity"]) for each in findings) == [
        ("comment.py", "assignment", "error"),
        ("comment.py", "syntax", "error"),
        ("one/main.py", "assignment", "error"),
        ("stray.py", "syntax", "error"),
        ("tests/helpers.py", "assignment", "error"),
        ("tests/test_a.py", "no-untyped-def", "warning"),
        ("two/main.py", "assignment", "error"),
    ]


@pytest.mark.slow
@pytest.mark.needs("mypy", "pyright")
@pytest.mark.parametrize("tool", SETTINGS)
def test_packages_that_are_not_installed_do_not_block(repo, tool):
    if os.path.isdir(os.path.join(sys.base_prefix, "conda-meta")):
        pytest.skip("this needs a Python that is no environment, and conda's is one")
    base_python = os.path.realpath(sys.executable)
    repo.commit(
        {
            "pyproject.toml": "",
            "narness.toml": f"languages.python.interpreter = '{base_python}'\n"
            f"checkpoints.compile.tools.python = '{tool}'\n",
            "pkg/__init__.py": "",
            "pkg/sub/absent_two.py": "",
            "pkg/a.py": "import absent_one\n",
        }
    )
    repo.write({"pkg/a.py": "import absent_one\nimport absent_two\nimport pkg.typo\n"})
    findings = repo.check("--only", "compile").findings
    assert sorted((each["line"], each["severity"]) for each in findings) == [(2, "warning"), (3, "error")]


@pytest.mark.slow
def test_with_an_environment_only_a_declared_package_may_be_absent(repo):
    repo.commit(
        {"pyproject.toml": "[project]\nname = 'a'\nversion = '1'\ndependencies = ['absent-one', 'pytest']\n"}
    )
    repo.write({"a.py": "import absent_one\nimport absent_two\nimport pytest\nimport pytest.typo\n"})
    findings = repo.check("--only", "compile").findings
    assert sorted((each["line"], each["severity"]) for each in findings) == [
        (1, "warning"),
        (2, "error"),
        (4, "error"),
    ]


@pytest.mark.slow
def test_ty_finds_the_python_behind_a_version_managers_shim(repo, tmp_path):
    shim = tmp_path / "shims/python3"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    shim.chmod(0o755)
    repo.write({"pyproject.toml": "[tool.ty]\n", "a.py": "import pytest\n" + WRONG})
    env = {"VIRTUAL_ENV": None, "CONDA_PREFIX": None, "PATH": f"{shim.parent}:{os.environ['PATH']}"}
    assert places(repo.check("--only", "compile", env=env)) == [("a.py", 2)]


@pytest.mark.slow
@pytest.mark.needs("mypy")
def test_a_mypy_that_cannot_start_is_an_error(repo):
    repo.write({"pyproject.toml": "[tool.mypy]\nplugins = ['absent_plugin']\n", "a.py": PRICE})
    result = repo.check("--only", "compile").result("compile")
    assert result["status"] == "error"
    assert "absent_plugin" in result["reason"]


@pytest.mark.slow
def test_a_guessed_type_binds_only_a_project_that_chose_ty(repo):
    def severities():
        found = repo.check("--only", "compile").findings
        return {(each["path"], each["line"]): each["severity"] for each in found}

    repo.write({"a.py": f"def shout(text=None):\n    return text.upper()\n\n\n{WRONG}"})
    repo.write({"b.py": "from a import absent\nfrom c import made\n", "c.py": 'globals()["made"] = 1\n'})
    assert severities() == {
        ("a.py", 2): "warning",
        ("a.py", 5): "error",
        ("b.py", 1): "error",
        ("b.py", 2): "warning",
    }
    repo.write({"ty.toml": ""})
    assert list(severities().values()) == ["error"] * 4
