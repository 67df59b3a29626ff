import json
import shlex

import pytest

FAULTY = "import os\n\nprint(missing)\n"


@pytest.mark.needs("flake8")
@pytest.mark.parametrize(
    ("tool", "settings"),
    [
        ("ruff", {"ruff.toml": 'fix = true\nfix-only = true\nexclude = ["made"]\nlint.select = ["F"]\n'}),
        pytest.param(
            "flake8",
            {"setup.cfg": "[flake8]\nexclude =\n  .git,\n  ./made\nshow-source = true\ncount = true\n"},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_locates_new_findings_and_writes_nothing(repo, tool, settings):
    repo.commit({**settings, "pyproject.toml": "", "legacy.py": "import sys\n"})
    repo.write(
        {
            "legacy.py": "# moved down\nimport sys\n",
            "-né w.py": b"\xef\xbb\xbf" + FAULTY.replace("\n", "\r\n").encode(),
            "made/a.py": FAULTY,
            "broken.py": "x = 1\ndef (:\n  x = = 1\n",
        }
    )
    before = repo.git("status", "--porcelain", "--ignored"), repo.read("-né w.py")
    checked = repo.check("--only", "lint")
    assert sorted(checked.located) == [
        ("-né w.py", 1, "F401"),
        ("-né w.py", 3, "F821"),
        ("broken.py", 2, "syntax"),
    ]
    assert (checked.result("lint")["tool"], checked.result("lint")["existing"]) == (tool, 1)
    fixes = {finding["rule"]: finding["fix"] for finding in checked.findings}
    assert "remove" in fixes["F401"]
    assert "import or define" in fixes["F821"]
    assert (repo.git("status", "--porcelain", "--ignored"), repo.read("-né w.py")) == before


def test_unused_code_waits_for_the_agents_next_edit(repo):
    repo.commit({"pyproject.toml": "", "a.py": ""})
    repo.write({"a.py": FAULTY})
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Write",
        "cwd": str(repo.root),
        "tool_input": {"file_path": str(repo.root / "a.py")},
    }
    done = repo.narness("check", "--fast", "--only", "lint", stdin=json.dumps(event))
    assert done.returncode == 2
    assert "F821" in done.stderr
    assert "F401" not in done.stderr


def test_a_notebooks_finding_names_its_cell(repo):
    cell = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
        "source": "x = 1\ny = z",
    }
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    repo.write({"pyproject.toml": "", "a.ipynb": json.dumps(notebook)})
    (finding,) = repo.check("--only", "lint").findings
    assert finding["why"].startswith("cell 1, line 2: ")


@pytest.mark.slow
@pytest.mark.needs("flake8")
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ruff.toml": "lint.select = ['NOPE1']\n"}, "NOPE1"),
        ({".flake8": "[flake8]\nmax-line-length = x\n"}, "'x'"),
    ],
)
def test_settings_that_the_tool_rejects_are_an_error(repo, settings, cause):
    result = repo.write({**settings, "a.py": "x = 1\n"}).check("--only", "lint").result("lint")
    assert result["status"] == "error"
    assert cause in result["reason"]


@pytest.mark.slow
def test_the_command_that_sorts_imports_rewrites_only_that_file(repo):
    unsorted = "import sys\nimport os\n"
    repo.commit({"ruff.toml": "[lint]\nselect = ['I']\n", "old.py": unsorted})
    (finding,) = repo.write({"my code/new.py": unsorted}).check("--only", "lint").findings
    repo.run(*shlex.split(finding["fix"].split("`")[1]))
    assert repo.check("--only", "lint", "--all").located == [("old.py", 1, "I001")]


@pytest.mark.slow
@pytest.mark.needs("flake8")
def test_flake8_lints_what_one_call_excludes_and_another_names(repo):
    tox = "[flake8]\n[testenv]\ncommands = flake8 cases\n"
    workflow = "jobs: {lint: {steps: [{run: 'flake8 --exclude cases/*,docs'}]}}\n"
    repo.commit({"tox.ini": tox, ".github/workflows/ci.yml": workflow})
    repo.write(dict.fromkeys(("cases/b.py", "docs/conf.py"), "print(missing)\n"))
    assert repo.check("--only", "lint").located == [("cases/b.py", 1, "F821")]


@pytest.mark.slow
def test_taste_binds_only_a_project_that_chose_ruff(repo):
    def severities():
        return {each["rule"]: each["severity"] for each in repo.check("--only", "lint").findings}

    repo.write({"a.py": "exit(missing)\n"})
    assert severities() == {"PLR1722": "warning", "F821": "error"}
    repo.write({"ruff.toml": ""})
    assert severities() == {"PLR1722": "error", "F821": "error"}


def test_comparing_a_value_with_itself_only_warns(repo):
    repo.write(dict.fromkeys(["a.py", "test_a.py"], "def f(x):\n    assert x <= x\n"))
    found = {each["path"]: each["severity"] for each in repo.check("--only", "lint").findings}
    assert found == {"a.py": "warning", "test_a.py": "warning"}
