import pytest

pytestmark = pytest.mark.slow

RULE = """
[[invariants]]
id = "no-oops"
regex = "OOPS"
paths = ["*.txt"]
why = "it is a slip"
fix = "remove it"
"""


@pytest.fixture
def published(repo, tmp_path):
    """With an old finding, which the remote has."""
    repo.commit({"narness.toml": RULE, "old.txt": "OOPS\n"})
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    repo.git("push", "-q", "origin", "main")
    return repo


def narness(repo, *args):
    done = repo.narness("init", "--yes", *args)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refused(repo, *args, **options):
    done = repo.run("git", *args, **options)
    said = done.stdout + done.stderr
    return done.returncode != 0 and "new.txt:1" in said and "old.txt:1" not in said


def commit_and_push_are_gated(repo):
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add narness")
    repo.git("switch", "-c", "slip")
    repo.write({"new.txt": "OOPS\n"}).git("add", "-A")
    assert refused(repo, "commit", "-m", "slip")
    repo.commit()
    repo.git("switch", "main")
    assert refused(repo, "push", "origin", "slip")
    repo.git("push", "origin", "main")


def test_native_hooks_keep_the_earlier_ones(published, tmp_path):
    repo, log = published, tmp_path / "log"
    script = f'#!/bin/sh\necho "$(basename "$0") $1 $(cat)" >> {log}\n'
    repo.write({".githooks/pre-push": script, "shared": script})
    (repo.root / ".githooks/pre-commit").symlink_to("../shared")
    repo.run("chmod", "+x", ".githooks/pre-push", "shared")
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")
    narness(repo)
    assert "Nothing to change" in narness(repo)
    commit_and_push_are_gated(repo)
    assert "pre-commit  \n" in log.read_text() and "pre-push origin refs/heads/slip " in log.read_text()
    repo.git("push", "origin", "main:spare")
    repo.git("push", "origin", ":spare")
    narness(repo, "--uninstall")
    assert repo.git("diff", "HEAD~") == ""
    repo.write({".githooks/pre-commit": None, ".githooks/pre-push": None})
    assert "git's hooks" in repo.check("--only", "test-discipline").stderr


def test_a_linked_work_tree_shares_the_hooks(published, tmp_path):
    published.git("worktree", "add", tmp_path / "linked")
    published.narness("init", "--yes", cwd=tmp_path / "linked")
    published.write({"new.txt": "OOPS\n"}).git("add", "-A")
    assert refused(published, "commit", "-m", "on a branch with no launcher")


def test_a_folder_that_every_repository_shares_is_left(repo, tmp_path):
    repo.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    done = repo.narness("init", "--yes")
    assert done.returncode == 1 and "core.hooksPath" in done.stderr and not (tmp_path / "hooks").exists()


@pytest.mark.needs("pre-commit")
def test_through_pre_commit(published):
    repo = published
    own = (
        "# mine\r\nrepos:\r\n- repo: local\r\n  hooks:\r\n  - id: a  # why\r\n    name: a\r\n"
        "    language: system\r\n    entry: |\r\n      true\r\n\r\n# last\r\nfail_fast: false"
    )
    repo.commit({".pre-commit-config.yaml": own.encode()})
    narness(repo)
    assert "Nothing to change" in narness(repo)
    commit_and_push_are_gated(repo)
    narness(repo, "--uninstall")
    assert repo.read(".pre-commit-config.yaml") == own and not (repo.root / ".git/hooks/pre-push").exists()
    assert "git's hooks" in repo.check("--only", "test-discipline").stderr
