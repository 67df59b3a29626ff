"""`[[commands]]`."""

import json

import pytest


def configured(repo, *run):
    text = f'[[commands]]\ncheckpoint = "lint"\nid = "own"\nrun = {json.dumps(run)}\npaths = ["*.sh"]\n'
    return repo.write({"narness.toml": text})


def lint(repo):
    return repo.check("--only", "lint")


def test_located_lines_become_findings_that_can_be_old_or_waived(repo):
    configured(repo, "sh", "-c", '! grep -Hn eval "$@"', "sh", "{files}").commit({"a.sh": "eval old\n"})
    repo.write(
        {
            "a.sh": "eval old\neval new\neval x # narness: allow own -- trusted\n",
            "$(id) b.sh": "eval b\n",
            "c.txt": "eval\n",
        }
    )
    checked = lint(repo)
    assert checked.located == [("$(id) b.sh", 1, "own"), ("a.sh", 2, "own")]
    assert (checked.result("lint")["existing"], checked.result("lint")["waived"]) == (1, 1)


def test_an_old_silent_failure_does_not_hide_a_new_one(repo):
    configured(repo, "sh", "-c", '! grep -q eval "$@"', "sh", "{files}").commit(
        {"a.sh": "eval\n", "b.sh": ":\n"}
    )
    assert lint(repo.write({"a.sh": "eval\n:\n", "b.sh": "eval\n", "c.sh": ":\n"})).located == [
        ("b.sh", 1, "own")
    ]


@pytest.mark.slow
def test_it_runs_only_for_its_paths(repo):
    configured(repo, "false").commit()
    assert lint(repo.write({"a.txt": "a\n"})).result("lint")["status"] == "skipped"
    assert lint(repo.write({"a.sh": ":\n"})).result("lint")["status"] == "failed"


def test_a_missing_program_is_an_error(repo):
    result = lint(configured(repo, "no-such-program").write({"a.sh": ":\n"})).result("lint")
    assert (result["status"], "no-such-program" in result["reason"]) == ("error", True)
