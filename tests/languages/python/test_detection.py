"""Which projects a repository has, and which tools they mean."""

import pytest

from narness.api import GoProject, PythonProject, RustProject, Tree, TypeScriptProject
from narness.languages.python.tools.compile import CHECKS
from python_support import make_environment


def hooks(*entries):
    listed = "".join(f"  - {entry}\n" for entry in entries)
    return {".pre-commit-config.yaml": f"repos:\n- repo: elsewhere\n  hooks:\n{listed}"}


def tree_of(repo):
    return Tree(repo.root, repo.root, list)


@pytest.mark.needs("flake8")
@pytest.mark.slow
def test_a_pre_commit_hook_suggests_its_tool_unless_it_has_settings_of_its_own(repo):
    repo.commit(hooks("id: flake8", "{id: ruff-format, args: [--check]}"))
    repo.write({"a.py": "x=1\n"})
    checked = repo.check("--only", "format,lint")
    assert [(each["tool"], each["status"]) for each in checked.report["results"]] == [
        ("ruff", "failed"),
        ("flake8", "failed"),
    ]
    repo.write(hooks("{id: black, args: [-l, '100']}", "{id: flake8, files: ^src/}", "id: mypy  # no ruff"))
    assert PythonProject(tree_of(repo)).has_hook("black", "flake8", "ruff") is None


@pytest.mark.parametrize("language", [PythonProject, RustProject, TypeScriptProject, GoProject])
def test_a_fixtures_manifest_makes_no_project(repo, language):
    folders = [".", "tests/fixtures/app", "a/testdata", "tests/cases/app", "tests/suite"]
    repo.write({f"{folder}/{language.manifests[0]}": "{" for folder in folders})
    repo.write({f"tests/suite/{sign}/x": "" for sign in (".venv", "target", "node_modules")})
    bare = "tests/cases/app" if language is GoProject else "."
    assert [language.root_of(tree_of(repo), folder) for folder in folders] == [
        ".",
        ".",
        ".",
        bare,
        "tests/suite",
    ]
    if language is GoProject:
        hidden = GoProject(tree_of(repo)).is_hidden
        assert (hidden("tests/fixtures/app/a.go"), hidden("tests/fixtures/a.go")) == (True, False)


@pytest.mark.parametrize(
    ("manifest", "tool"),
    [
        ("[tool.pyright]", "pyright"),
        ("[tool.basedpyright]", "basedpyright"),
        ('[dependency-groups]\ndev = ["basedpyright"]\n[tool.pyright]', "basedpyright"),
    ],
)
def test_pyrights_settings_may_be_meant_for_its_fork(repo, manifest, tool):
    repo.write({"pyproject.toml": manifest})
    project = PythonProject(tree_of(repo))
    assert next(check.tool for check in CHECKS if check.named(project)) == tool


@pytest.mark.slow
def test_doctor_says_once_what_holds_for_many_projects(repo):
    for name in "abcde":
        repo.write({f"{name}/pyproject.toml": "[tool.ty]", f"{name}/m.py": ""})
    lines = repo.narness("doctor").stderr.splitlines()
    (row,) = [line for line in lines if " compile " in line]
    assert row.startswith("ok   compile (python in a, b, c and 2 more): ty ")
    assert "named in its pyproject.toml" in row
    assert "  fix: give ruff settings, or name it in `tools` under [checkpoints.format]" in lines
    assert "  fix: add tests that it can run, or leave the project out with `exclude`" in lines


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("pyproject.toml", '[tool.poe.tasks]\nfmt = "ruff format --check ${PWD}"  # -x\n', "failed"),
        ("Makefile", "fmt:\r\n\tuv run ruff format . && ruff check --select I\r\n", "failed"),
        ("Makefile", "fmt:\n\truff format .\n\truff format --line-length 70 docs\n", "skipped"),
        ("tox.ini", "# ruff format, one day\n", "skipped"),
    ],
)
@pytest.mark.slow
def test_a_task_suggests_ruffs_formatter_unless_it_has_settings_of_its_own(repo, name, text, status):
    repo.write({name: text, "member/pyproject.toml": "", "member/a.py": "x=1\n"})
    assert repo.check("--only", "format", "member").result("format")["status"] == status


def test_a_workspaces_root_without_code_needs_no_tests(repo):
    repo.commit({"narness.toml": "[checkpoints.test]\nenabled = true\n"})
    checked = repo.write({"pyproject.toml": "[tool.uv.workspace]\n"}).check("--only", "test")
    assert (checked.code, checked.result("test")["status"]) == (0, "skipped")


@pytest.mark.slow
def test_a_checker_gets_the_options_and_paths_of_the_projects_own_call(repo):
    workflow = (
        "jobs:\n  lint:\n    steps:\n      - run: |\n          flake8 . --exit-zero --max-line-length 9\n"
    )
    workflow += "          python -m flake8 --ignore {} --count shop\n"
    ci, code = ".github/workflows/ci.yml", f"import os\nNAME = '{'x' * 90}'\n"
    repo.commit({"setup.py": "", "shop/__init__.py": "", ci: workflow.format("E501")})
    repo.write({"shop/__init__.py": code, "tools/other.py": code})
    checked = repo.check("--only", "lint")
    assert [(each["path"], each["rule"], each["severity"]) for each in checked.findings] == [
        ("shop/__init__.py", "F401", "error"),
        ("tools/other.py", "F401", "warning"),
    ]

    repo.write({ci: workflow.format("E501,F401")})
    assert (ci, "gate-weakened") in [
        (p, rule) for p, _, rule in repo.check("--only", "lint,test-discipline").located
    ]


@pytest.mark.slow
def test_a_tool_that_only_tox_installs_may_be_missing(repo):
    make_environment(repo.root / ".venv", with_tools=False)
    test = "import unittest\n\nimport shop\n\n\nclass Shop(unittest.TestCase):\n    def test_it(self):\n"
    repo.commit(
        {
            ".gitignore": ".venv\n",
            "pyproject.toml": "[tool.basedpyright]\n[tool.pytest.ini_options]\n",
            "tox.ini": "[testenv]\ncommands =\n  basedpyright\n  pytest test.py\n",
            "shop.py": "PRICE = 1\n",
            "test.py": f"{test}        self.assertEqual(shop.PRICE, 1)\n",
        }
    )
    repo.write({"shop.py": "PRICE = 2\n"})
    checked = repo.check("--only", "compile,test")
    assert checked.located == [("test.py", 8, "test-failed")]
    assert checked.result("compile")["status"] == "passed"
    assert "basedpyright" in checked.report["unchecked"][0]["reason"]
