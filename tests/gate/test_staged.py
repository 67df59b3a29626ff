"""`--staged` judges the index, and `--fix` loses nothing."""

import codecs

import pytest

from support import BIN

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}
MIDDLE = "".join(f"m{n} = {n}\n" for n in range(10))


def install_hook(repo, *flags):
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {BIN}/narness check --staged {' '.join(flags)}\n")
    hook.chmod(0o755)


@pytest.mark.slow
def test_the_index_is_judged_whatever_the_work_tree_holds(repo):
    repo.commit({**RUFF, "a.py": "x = 1\n"})
    repo.write({"a.py": "x = missing\n"}).git("add", "a.py")
    repo.write({"a.py": "x = 2\n"})
    assert repo.check("--staged", "--only", "lint").located == [("a.py", 1, "F821")]
    repo.git("add", "a.py")
    repo.write({"a.py": "x = missing\n", "untracked.py": "x = missing\n"})
    assert repo.check("--staged", "--only", "lint").code == 0
    assert (repo.read("a.py"), repo.git("stash", "list")) == ("x = missing\n", "")


def test_it_runs_in_place_when_the_index_equals_the_work_tree(repo, tmp_path):
    repo.commit(RUFF)
    repo.write({"a.py": "x = 1\n"}).git("add", "a.py")
    assert repo.check("--staged", "--only", "lint").result("lint")["status"] == "passed"
    assert not list(tmp_path.glob("home/.cache/narness/*/change"))


@pytest.mark.slow
def test_commit_all_and_commit_path_are_judged_by_what_they_commit(repo):
    repo.commit({**RUFF, "a.py": "x = 1\n", "b.py": "y = 1\n"})
    install_hook(repo, "--only", "lint")
    repo.write({"a.py": "x = missing\n", "b.py": "y = 2\n"})
    assert "a.py:1:5" in repo.run("git", "commit", "-am", "all").stderr
    assert repo.run("git", "commit", "-m", "bad", "a.py").returncode == 1
    repo.git("add", "a.py")
    assert repo.run("git", "commit", "-m", "good", "b.py").returncode == 0


@pytest.mark.parametrize("how", [["-a"], ["a.py"]])
def test_a_commit_gets_the_fix_and_leaves_nothing_behind(repo, how):
    repo.commit({**RUFF, "a.py": "x = 1\n"})
    install_hook(repo, "--only", "format", "--fix")
    repo.write({"a.py": "x=2\n"}).git("commit", "-m", "change", *how)
    assert (repo.git("show", "HEAD:a.py"), repo.git("status", "--porcelain")) == ("x = 2", "")


def test_fixing_a_partly_staged_file_keeps_its_unstaged_hunks_unstaged(repo):
    repo.commit({**RUFF, "a.py": MIDDLE})
    repo.write({"a.py": f"a=1\n{MIDDLE}"}).git("add", "a.py")
    repo.write({"a.py": f"a=1\n{MIDDLE}z=9\n"})
    checked = repo.check("--staged", "--only", "format", "--fix")
    assert (checked.code, checked.report["fixed"]) == (0, ["a.py"])
    assert repo.git("show", ":a.py") + "\n" == f"a = 1\n{MIDDLE}"
    assert repo.read("a.py") == f"a = 1\n{MIDDLE}z=9\n"


def test_where_a_fix_meets_unstaged_work_the_work_tree_is_left_alone(repo):
    repo.commit(RUFF)
    repo.write({"a.py": "a=1\n"}).git("add", "a.py")
    assert repo.write({"a.py": "a=2\n"}).check("--staged", "--only", "format", "--fix").code == 0
    assert (repo.git("show", ":a.py"), repo.read("a.py")) == ("a = 1", "a=2\n")


def test_a_fix_keeps_the_mark_the_line_ends_and_the_mode(repo):
    repo.commit(RUFF)
    repo.write({"a.py": codecs.BOM_UTF8 + "a='é'\r\nb=2".encode()})
    (repo.root / "a.py").chmod(0o755)
    assert repo.check("--only", "format", "--fix").code == 0
    assert (repo.root / "a.py").read_bytes() == codecs.BOM_UTF8 + 'a = "é"\r\nb = 2\r\n'.encode()
    assert (repo.root / "a.py").stat().st_mode & 0o777 == 0o755


def test_a_fix_that_undoes_the_change_does_not_turn_on_the_legacy(repo):
    repo.commit({**RUFF, "a.py": "a = 1\n", "legacy.py": "b=2\n"})
    assert repo.write({"a.py": "a=1\n"}).check("--only", "format", "--fix").code == 0
    assert repo.git("status", "--porcelain") == ""
