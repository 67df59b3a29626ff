import json

import pytest

from support import BIN


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["check", "--nonsense"], "unrecognized arguments"),
        (["check", "--staged", "--all"], "not allowed with"),
        (["check", "--only", "lnit"], "did you mean `lint`?"),
        (["check", "--language", "pyhton"], "did you mean `python`?"),
        (["check", "--base", ""], "--base is empty"),
        (["check", "--base", "nosuch"], "`nosuch` is not a commit"),
        (["chekc"], "did you mean `check`?"),
    ],
)
@pytest.mark.slow
def test_bad_usage_exits_1_and_says_why(repo, args, said):
    done = repo.narness(*args)
    assert (done.returncode, said in done.stderr, done.stdout) == (1, True, "")


def test_text_goes_to_stderr_and_says_where_why_and_how(repo):
    repo.commit()
    done = repo.write({"a.py": "x = y\n"}).narness("check", "--only", "lint")
    *_, where, why, fix, verdict = done.stderr.splitlines()
    assert (done.returncode, done.stdout, where) == (1, "", "a.py:1:5 lint F821")
    assert (why[:7], fix[:7], verdict[:28]) == ("  why: ", "  fix: ", "failed: 1 new finding (lint)")


@pytest.mark.slow
def test_each_checkpoint_has_its_own_command(repo):
    repo.write({"a.txt": "a\n"})
    for name in ("format", "compile", "lint", "invariants", "test", "coverage", "test-discipline", "audit"):
        report = json.loads(repo.run(BIN / f"narness-{name}", "--format", "json").stdout)
        assert {result["checkpoint"] for result in report["results"]} == {name}


def test_the_plan_says_what_runs_with_which_tool_and_why_and_runs_nothing(repo):
    command = '[[commands]]\ncheckpoint = "lint"\nid = "own"\nrun = ["touch", "ran"]\n'
    done = repo.write({"narness.toml": command, "mypy.ini": "[mypy]\n", "a.py": "x = y\n"}).narness(
        "check", "--plan"
    )
    assert (done.returncode, (repo.root / "ran").exists()) == (0, False)
    assert "compile (mypy, python): full form" in done.stdout and "named in mypy.ini" in done.stdout
    assert "touch ran" in done.stdout
