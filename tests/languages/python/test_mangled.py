"""What narness reads of a Python project by itself gives an answer or an Error, however broken it is."""

import random
from contextlib import suppress

import pytest
import tomli_w

from narness.api import Error, PythonProject, Tree
from narness.languages.python import locks
from narness.languages.python.discipline.reader import PythonReader
from narness.languages.python.tools.compile import mypy_output
from test_fuzz import mangled

TABLES = {
    "pyproject.toml": {
        "project": {"name": "shop", "dependencies": ["a>1"]},
        "tool": {"ruff": {}, "pytest": {"ini_options": {"addopts": "-x --cov a", "python_files": ["t*.py"]}}},
    },
    "uv.lock": {"package": [{"name": "a", "version": "1", "source": {"registry": "x"}}]},
}
TEXTS = {
    "setup.cfg": "[flake8]\nexclude =\n  a,\n[tool:pytest]\naddopts = -x\n",
    "pyrightconfig.json": '{"include": ["src"], // ours\n}',
    "requirements.txt": "a[b]==1.0 ; python_version < '3' \\\n  --hash=x\n-r requirements.txt\n-e .\n",
    "Pipfile.lock": '{"_meta": {}, "default": {"a": {"version": "==1"}}}',
    ".pre-commit-config.yaml": "repos:\n- repo: x\n  hooks:\n  - {id: black, args: [--quiet]}\n",
    "mypy.txt": 'a.py:1:2: error: No  [misc]\na.py:1:2: note: Use "x"\n',
    "test_a.py": (
        "import pytest\nfrom .. import (a,  # noqa\n b)\n\n@pytest.mark.parametrize('x', [1, 2])\n"
        "@pytest.mark.skipif(a, reason='r')\ndef test_a(x):\n    with pytest.raises(E):\n        a(x)\n"
        "    assert b(x) == pytest.approx(1, rel=1e-3)\n"
    ),
}
NOISE = [*"\"'\\\n\r\f\0()[]{}#=:,.*&!% é\ufeff", "", "null", "1e999", "\n    "]


def readings(project):
    tree, reader, source = project.tree, PythonReader(), project.tree.text("test_a.py")
    yield lambda: (project.name, project.declares("a"), project.has_hook("black"))
    yield lambda: project.pytest.option("--cov")
    yield lambda: project.find_settings("flake8", ["setup.cfg", "pyproject.toml"])
    yield lambda: project.find_settings("pyright", ["pyrightconfig.json"])
    yield lambda: project.importers(["a.py"], transitive=True)
    yield lambda: project.behaviour("test_a.py", source)
    yield lambda: [*reader.tests(project, "test_a.py", source), *reader.signs(project, "test_a.py", source)]
    yield lambda: list(mypy_output.findings(tree.text("mypy.txt"), str))
    for lock in ("uv.lock", "requirements.txt", "Pipfile.lock"):
        yield lambda lock=lock: list(locks.read(tree, lock))


@pytest.mark.slow
def test_mangled_files_crash_no_reader(repo):
    chance = random.Random(8)
    answers = 0
    for _ in range(200):
        for name, table in TABLES.items():
            odd = mangled(chance, table)
            repo.write({name: tomli_w.dumps(odd if isinstance(odd, dict) else {}).encode()})
        for name, text in TEXTS.items():
            at = chance.randrange(len(text))
            rest = text[at + chance.choice([0, 1, 5, 999]) :]
            repo.write({name: (text[:at] + chance.choice(NOISE) + rest).encode()})
        for read in readings(PythonProject(Tree(repo.root, repo.root, lambda: [*TABLES, *TEXTS]))):
            with suppress(Error):
                read()
                answers += 1
    assert answers > 1000
