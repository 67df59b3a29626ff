"""Tests get the person's environment, and the printed command reproduces each failure."""

import pytest

from support import BIN
from worktree_support import rerun

pytestmark = pytest.mark.slow
PYTEST = {"pytest.ini": "[pytest]\n"}


@pytest.mark.parametrize("given", [{}, {"NO_COLOR": "1"}, {"FORCE_COLOR": "1"}])
def test_colours_are_as_the_person_has_them(repo, given):
    env = {"NO_COLOR": None, "FORCE_COLOR": None, **given}
    test = f"import os\n\ndef test_a():\n    assert {{n: os.getenv(n) for n in {list(env)}}} == {env}\n"
    script = f'[ "$NO_COLOR$FORCE_COLOR" = "{"".join(given.values())}" ]'
    command = f"[[commands]]\ncheckpoint = 'test'\nid = 'own'\nrun = ['sh', '-c', '{script}']\n"
    checked = repo.write({**PYTEST, "test_a.py": test, "narness.toml": command}).check(
        "--only", "test", env=env
    )
    assert [each["status"] for each in checked.results("test")] == ["passed", "passed"]


def test_in_a_commit_hook_they_do_not_get_the_commits_author(repo):
    test = (
        "import os\n\ndef test_a():\n    assert not [n for n in os.environ if n.startswith('GIT_AUTHOR')]\n"
    )
    repo.write(
        {
            **PYTEST,
            "test_a.py": test,
            ".git/hooks/pre-commit": f"#!/bin/sh\n{BIN}/narness check --only test\n",
        }
    )
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    repo.git("add", "-A")
    assert "1 test run" in repo.run("git", "commit", "-m", "first").stderr
    assert repo.git("log", "--format=%s") == "first"


@pytest.mark.parametrize("moment", ["commit", "gate"])
def test_the_command_reproduces_a_failure_that_takes_an_earlier_test(repo, moment):
    repo.commit(PYTEST)
    first = "import os\n\ndef test_first():\n    os.environ['LEFT'] = 'over'\n"
    second = "import os\n\ndef test_second():\n    assert 'LEFT' not in os.environ\n"
    second += "\ndef test_third():\n    assert 0\n"
    checked = repo.write({"test_a.py": first, "test_b.py": second}).check(
        "--only", "test", "--moment", moment
    )
    dependent, plain = checked.findings
    assert "FAILED test_b.py::test_second" in rerun(repo, dependent).stdout
    assert ("run again alone" in dependent["why"], plain["fix"].endswith("::test_third")) == (True, True)


def test_the_command_reproduces_a_failure_in_a_tier_that_is_off_by_default(repo):
    test = "import pytest\n\n@pytest.mark.e2e\ndef test_a():\n    assert 0\n"
    repo.write({"pytest.ini": "[pytest]\naddopts = -m 'not e2e'\n", "test_a.py": test})
    assert "1 failed" in rerun(repo, repo.check("--only", "test", "--tier", "e2e").findings[0]).stdout


def test_a_failure_of_the_staged_files_alone_says_how_to_see_it(repo):
    repo.commit(PYTEST)
    repo.write({"test_a.py": "def test_a():\n    open('forgotten.txt')\n"}).git("add", "-A")
    checked = repo.write({"forgotten.txt": ""}).check("--only", "test", "--staged")
    assert (checked.code, "narness check --staged --only test" in checked.stderr) == (1, True)
