"""The verdict is on the bytes that were asked about."""

import json

import pytest

from python_support import PRICE, SHOP
from support import BIN, Repo

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}
NO_SECRET = '[[invariants]]\nid = "no-secret"\nregex = "sécret"\nwhy = "why"\nfix = "fix"\n'


@pytest.mark.parametrize("scope", [("--base", "HEAD~"), ("--staged",), ()])
def test_a_changed_file_outside_a_sparse_checkout_is_read(repo, scope):
    repo.commit({**RUFF, "in/a.py": "", "out/b.py": "x = 1\n", "out/old.py": "import sys\n"})
    repo.commit({"out/b.py": "import os\n"})
    repo.git("sparse-checkout", "set", "in")
    if "--base" not in scope:
        repo.git("reset", "--soft", "HEAD~")
    assert repo.check("--only", "lint", *scope).located == [("out/b.py", 1, "F401")]
    assert not (repo.root / "out").exists()


@pytest.mark.slow
def test_the_tests_and_rules_outside_a_sparse_checkout_apply(repo):
    rule = 'text = "No twos"\nstatus = "approved"\n[check]\nregex = "2"\nbad = "2"\ngood = "1"\n'
    repo.commit({**SHOP, ".narness/rules/no-twos.toml": rule})
    repo.git("sparse-checkout", "set", "src")
    checked = repo.write({"src/shop/price.py": PRICE.replace("1", "2")}).check("--only", "invariants,test")
    assert checked.located == [("src/shop/price.py", 2, "no-twos"), ("tests/test_price.py", 5, "test-failed")]


@pytest.mark.slow
def test_the_data_outside_a_sparse_checkout_is_there_for_its_tests(repo):
    repo.commit(
        {
            **SHOP,
            "data/rate.csv": "1",
            "tests/test_data.py": "def test_it():\n    assert open('data/rate.csv')\n",
        }
    )
    repo.git("sparse-checkout", "set", "src", "tests")
    assert repo.write({"src/shop/__init__.py": "V = 1\n"}).check("--only", "test").code == 0


def test_a_project_that_a_sparse_checkout_has_whole_is_checked_in_place(repo, tmp_path):
    repo.commit({**RUFF, **{f"{name}/{file}": "" for name in "ab" for file in ("pyproject.toml", "m.py")}})
    repo.git("sparse-checkout", "set", "a")
    assert repo.write({"a/m.py": "x = 1\n"}).check("--only", "lint").result("lint")["status"] == "passed"
    assert not list(tmp_path.glob("home/.cache/narness/*/change"))


def test_a_partial_clone_is_not_made_to_download_the_repository(repo, tmp_path):
    repo.commit({**RUFF, "out/b.py": "x = 1\n"})
    repo.commit({"out/b.py": "import os\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--sparse", "--filter=blob:none", repo.root.as_uri(), tmp_path / "clone")
    checked = Repo(tmp_path / "clone").check("--only", "lint", "--base", "HEAD~")
    assert (checked.code, "git sparse-checkout add out" in checked.stderr) == (1, True)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
@pytest.mark.slow
def test_a_file_that_git_is_told_to_overlook_is_judged(repo, flag):
    repo.commit({**RUFF, "a.py": "x = 1\n"})
    repo.write({"a.py": "import os\n"}).git("add", "a.py")
    repo.git("update-index", flag, "a.py")
    marked = repo.git("ls-files", "-v")
    assert repo.write({"a.py": "x = 1\n"}).check("--only", "lint", "--staged").located == [
        ("a.py", 1, "F401")
    ]
    repo.git("commit", "-qm", "import")
    assert repo.write({"a.py": "x = y\n"}).check("--only", "lint", "--base", "HEAD").located == [
        ("a.py", 1, "F821")
    ]
    assert repo.git("ls-files", "-v") == marked


def commit_while(repo, script):
    """Commit a.txt under a check that refuses the word `bad` in it, and that runs a script first."""
    run = [
        "sh",
        "-c",
        f"(cd {repo.root} && {script[0]}); ! grep -H -n bad a.txt; code=$?; "
        f"(cd {repo.root} && {script[1]}); exit $code",
    ]
    repo.commit(
        {"narness.toml": f'[[commands]]\ncheckpoint = "lint"\nid = "no-bad"\nrun = {json.dumps(run)}\n'}
    )
    hook = repo.write(
        {".git/hooks/pre-commit": f"#!/bin/sh\nexec {BIN}/narness check --staged --only lint\n"}
    )
    (hook.root / ".git/hooks/pre-commit").chmod(0o755)
    return lambda text: (
        repo.write({"a.txt": text}).git("add", "a.txt") or repo.run("git", "commit", "-m", "a")
    )


@pytest.mark.parametrize("afterwards", ["true", "echo bad > a.txt"])
def test_a_file_that_is_rewritten_during_the_hook_does_not_pass_a_commit(repo, afterwards):
    done = commit_while(repo, ("echo good > a.txt", afterwards))("bad\n")
    assert (done.returncode, "a.txt:1:1 lint no-bad" in done.stderr) == (1, True)


def test_nor_does_it_fail_one(repo):
    assert commit_while(repo, ("echo bad > a.txt", "true"))("good\n").returncode == 0
    assert repo.git("show", "HEAD:a.txt") == "good"


def test_what_is_staged_during_the_hook_is_judged_too(repo):
    assert commit_while(repo, ("true", "echo bad > a.txt && git add a.txt"))("good\n").returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize(("project", "setting"), [(".", "none"), ("app", "all")])
def test_moving_a_submodule_runs_the_tests(repo, tmp_path, project, setting):
    library = Repo.create(tmp_path / "library")
    good, bad = (library.commit({"rate.txt": rate}) for rate in "12")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "library")
    repo.git("-C", "library", "checkout", "-q", good)
    path = "library/rate.txt" if project == "." else "../library/rate.txt"
    test = f"def test_rate():\n    assert open('{path}').read() == '1'\n"
    repo.commit({f"{project}/pyproject.toml": "[tool.pytest.ini_options]\n", f"{project}/test_rate.py": test})
    repo.git("-C", "library", "checkout", "-q", bad)
    repo.git("add", "library")
    repo.git("config", "submodule.library.ignore", setting)
    for work_copy in (bad, good):
        repo.git("-C", "library", "checkout", "-q", work_copy)
        checked = repo.check("--moment", "commit", "--staged", "--only", "test")
        assert [each["rule"] for each in checked.findings] == ["test-failed"]


@pytest.mark.slow
def test_pointing_a_link_elsewhere_runs_the_tests(repo):
    (repo.root / "rate").symlink_to("one")
    test = "def test_rate():\n    assert open('rate').read() == '1'\n"
    repo.commit(
        {"pyproject.toml": "[tool.pytest.ini_options]\n", "one": "1", "two": "2", "test_rate.py": test}
    )
    repo.run("ln", "-sf", "two", "rate")
    assert repo.check("--moment", "commit", "--only", "test").located == [("test_rate.py", 2, "test-failed")]


@pytest.mark.parametrize(
    ("named", "codec"), [("UTF-16", "utf-16"), ("UTF-16LE", "utf-16-le"), ("ISO-8859-1", "latin-1")]
)
@pytest.mark.parametrize("scope", [(), ("--staged",)])
def test_a_rule_reads_a_file_in_its_working_tree_encoding(repo, named, codec, scope):
    attributes = f"*.ps1 text working-tree-encoding={named}\n"
    repo.commit(
        {"narness.toml": NO_SECRET, ".gitattributes": attributes, "a.ps1": "old sécret\n".encode(codec)}
    )
    repo.write({"a.ps1": "first\nold sécret\nnew sécret\n".encode(codec)}).git("add", "a.ps1")
    checked = repo.write({"untracked.txt": ""}).check("--only", "invariants", *scope)
    assert checked.located == [("a.ps1", 3, "no-secret")]


def test_a_configuration_that_links_to_nothing_is_an_error(repo):
    (repo.root / "narness.toml").symlink_to("gone.toml")
    checked = repo.check("--only", "lint")
    assert (checked.code, "cannot read" in checked.stderr) == (1, True)


def test_a_configuration_that_is_nested_too_deeply_is_named(repo):
    checked = repo.write({"narness.toml": f"exclude = {'[' * 5000}{']' * 5000}\n"}).check()
    assert (checked.code, "narness.toml is nested too deeply" in checked.stderr) == (1, True)
