"""Which files are judged, in git as people really have it."""

import os

import pytest

from support import BIN, Repo

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}
GOOD, BAD = "x = 1\n", "x = missing\n"


def lint(repo, *args, **options):
    return repo.check("--only", "lint", *args, **options)


def paths(checked):
    return [path for path, _, _ in checked.located]


def test_the_default_scope_is_staged_unstaged_and_untracked(repo):
    head = repo.commit(
        {**RUFF, "old.py": BAD, "unstaged.py": GOOD, "gone.py": BAD, ".gitignore": "ignored.py\n"}
    )
    repo.write({"staged.py": "a = b\n"}).git("add", "staged.py")
    repo.write({"unstaged.py": "c = d\n", "sub/untracked.py": "e = f\n", "ignored.py": BAD, "gone.py": None})
    checked = lint(repo)
    assert (paths(checked), checked.report["base"]) == (
        ["staged.py", "sub/untracked.py", "unstaged.py"],
        head,
    )
    assert paths(lint(repo, cwd="sub")) == paths(checked)
    assert paths(lint(repo, "untracked.py", cwd="sub")) == ["sub/untracked.py"]
    assert "old.py" in paths(lint(repo, "--all"))


@pytest.mark.slow
def test_with_nothing_changed_a_plain_call_checks_everything_and_a_call_about_a_change_passes(repo):
    repo.commit({**RUFF, "old.py": BAD, "other.py": BAD})
    plain = lint(repo)
    assert (plain.code, plain.report["base"], paths(plain)) == (1, None, ["old.py", "other.py"])
    assert "--all" in plain.stderr
    for flags in (["--staged"], ["--base", "HEAD"]):
        checked = lint(repo, *flags)
        assert (checked.code, "nothing changed" in checked.stderr) == (0, True)
    assert paths(lint(repo.write({"new.py": BAD}), "old.py")) == ["old.py"]


def test_outside_git_everything_is_checked(tmp_path):
    folder = Repo(tmp_path / "plain").write({**RUFF, "a.py": BAD})
    checked = lint(folder)
    assert (paths(checked), "not in a git repository" in checked.stderr) == (["a.py"], True)
    assert sorted(os.listdir(folder.root)) == ["a.py", "ruff.toml"]
    assert lint(folder, "--staged").report["verdict"] == "error"


@pytest.mark.slow
def test_before_the_first_commit(repo):
    repo.write({**RUFF, "a.py": BAD, "b.py": BAD}).git("add", "a.py", "ruff.toml")
    assert (paths(lint(repo)), paths(lint(repo, "--staged"))) == (["a.py", "b.py"], ["a.py"])
    assert lint(repo).report["base"] is None


def test_base_means_the_merge_base_also_on_a_detached_head(repo):
    fork = repo.commit({**RUFF, "shared.py": BAD})
    repo.commit({"shared.py": GOOD})
    repo.git("checkout", "-q", "--detach", fork)
    repo.commit({"mine.py": "y = z\n"})
    checked = lint(repo, "--base", "main")
    assert (paths(checked), checked.report["base"]) == (["mine.py"], fork)


@pytest.mark.parametrize("operation", ["merge", "rebase"])
@pytest.mark.slow
def test_incoming_changes_are_not_the_authors(repo, operation):
    repo.commit({**RUFF, "both.py": "a = 1\n"})
    repo.git("branch", "mine")
    repo.commit({"both.py": "a = 2\nb = theirs\n", "theirs.py": BAD})
    repo.git("checkout", "-q", "mine")
    repo.commit({"both.py": "a = 3\n"})
    assert repo.run("git", operation, "main").returncode
    assert "conflict" in lint(repo, "--staged").result("narness")["reason"]
    repo.write({"both.py": "a = resolved_badly\nb = theirs\n"})
    assert lint(repo).located == [("both.py", 1, "F821")]
    repo.git("add", "-A")
    assert lint(repo, "--staged").located == [("both.py", 1, "F821")]


def test_a_linked_worktree(repo, tmp_path):
    repo.commit({**RUFF, "a.py": BAD})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked").write({"a.py": BAD + "y = new\n"})
    assert lint(linked).located == [("a.py", 2, "F821")]


@pytest.mark.slow
def test_a_submodule_is_its_own_repository_yet_a_snapshot_has_its_files(repo, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    inner.commit({**RUFF, "inner.py": BAD, "report": "a.txt:1: old\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "lib")
    command = '[[commands]]\ncheckpoint = "invariants"\nid = "own"\nrun = ["sh", "check.sh"]\n'
    repo.commit({**RUFF, "narness.toml": command, "check.sh": "cat lib/report; exit 1\n", "a.txt": "a\n"})
    repo.write({"a.py": GOOD, "lib/inner.py": BAD + "y = new\n"})
    checked = repo.check("--only", "lint,invariants")
    assert (checked.code, sum(result["existing"] for result in checked.report["results"])) == (0, 1)
    assert lint(repo, cwd="lib").located == [("inner.py", 2, "F821")]


@pytest.mark.slow
def test_a_shallow_clone_is_told_how_to_fetch_its_base(repo, tmp_path):
    repo.commit({**RUFF, "old.py": BAD})
    repo.git("branch", "topic")
    repo.commit({"main.py": GOOD})
    repo.git("checkout", "-q", "topic")
    repo.commit({"new.py": BAD})
    repo.git("clone", "-q", "--depth=1", "--branch=topic", f"file://{repo.root}", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    checked = lint(clone, "--base", "origin/main")
    assert (checked.code, checked.report["verdict"]) == (1, "error")
    clone.git(*checked.result("narness")["reason"].partition("fetch it: git ")[2].split())
    assert paths(lint(clone, "--base", "origin/main")) == ["new.py"]


@pytest.mark.slow
def test_a_sparse_checkout_has_not_deleted_what_it_leaves_out(repo):
    repo.commit({**RUFF, "here/a.py": BAD, "away/b.py": BAD})
    repo.git("sparse-checkout", "set", "here")
    assert paths(lint(repo, "--all")) == ["here/a.py"]
    repo.write({"here/a.py": BAD + "y = new\n"}).git("add", "here")
    repo.write({"here/a.py": GOOD})
    assert lint(repo, "--staged").located == [("here/a.py", 2, "F821")]


def test_links_are_not_followed(repo, tmp_path):
    repo.commit({**RUFF, "a.py": GOOD})
    (tmp_path / "outside.py").write_text(BAD)
    for name, target in {
        "out.py": tmp_path / "outside.py",
        "dangling.py": "nowhere",
        "loop.py": "loop.py",
    }.items():
        (repo.root / name).symlink_to(target)
    assert paths(lint(repo.write({"a.py": BAD}))) == ["a.py"]


def test_any_legal_name(tmp_path):
    repo = Repo.create(tmp_path / "a répo [1] 'quoted' $HOME")
    names = [
        "-dash.py",
        "@at.py",
        "a b.py",
        "new\nline.py",
        'q"uote.py',
        "s*ar[x].py",
        "ü/日本.py",
        ":(top)x.py",
    ]
    repo.commit({**RUFF, **dict.fromkeys(names, BAD)})
    checked = lint(repo.write(dict.fromkeys(names, BAD + "y = new\n")))
    assert checked.located == [(name, 2, "F821") for name in sorted(names)]


@pytest.mark.slow
def test_more_files_than_one_command_line_holds(repo):
    repo.commit(RUFF)
    folder = "/".join(["f" * 200] * 4)
    files = {f"{folder}/m{n}.py": GOOD for n in range(3000)}
    checked = lint(repo.write({**files, f"{folder}/m999.py": BAD}))
    assert paths(checked) == [f"{folder}/m999.py"]


def test_exclude_leaves_files_out(repo):
    repo.commit({**RUFF, "narness.toml": 'exclude = ["vendor/**"]\n'})
    assert paths(lint(repo.write({"vendor/a.py": BAD, "b.py": BAD}))) == ["b.py"]


def test_a_mistyped_path_is_an_error(repo):
    repo.commit(RUFF)
    checked = lint(repo, "nosuch.py")
    assert (checked.code, checked.result("narness")["reason"]) == (1, "no such file or folder: nosuch.py")


def test_gits_hook_variables_reach_no_tool(repo):
    command = '[[commands]]\ncheckpoint = "lint"\nid = "env"\nrun = ["sh", "env.sh"]\n'
    repo.commit({"narness.toml": command, "env.sh": "! env | grep ^GIT_INDEX || kill $$\n", "a.txt": "1\n"})
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {BIN}/narness check --staged --only lint\n")
    hook.chmod(0o755)
    done = repo.write({"a.txt": "2\n"}).run("git", "commit", "-am", "change")
    assert (done.returncode, "passed: 1 check" in done.stderr) == (0, True)
