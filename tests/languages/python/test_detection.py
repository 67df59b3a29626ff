"""Which projects a repository has, and which tools they mean."""

import pytest

from narness.api import GoProject, PythonProject, RustProject, Tree, TypeScriptProject
from narness.languages.python.tools.compile import CHECKS


def hooks(*entries):
    listed = "".join(f"  - {entry}\n" for entry in entries)
    return {".pre-commit-config.yaml": f"repos:\n- repo: elsewhere\n  hooks:\n{listed}"}


def tree_of(repo):
    return Tree(repo.root, repo.root, list)


@pytest.mark.needs("flake8")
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
