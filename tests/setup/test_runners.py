"""narness beside the real hook runners. The team's hook stays, and each runner may reinstall itself."""

import json
import os
import shutil

import pytest

from doctor_support import doctor, problems, script
from typescript_support import INSTALLED, needs_node

pytestmark = [pytest.mark.slow, needs_node]

RULE = """
[[invariants]]
id = "no-oops"
regex = "OOPS"
paths = ["*.txt", "*.md"]
why = "it is a slip"
fix = "remove it"
"""
FIX = 'echo ran >> .git/ran\nfor file; do sed -i.bak "s/OOPS, fixable/fixed/" "$file"; rm "$file.bak"; done'
LEFTHOOK = """\
# ours
pre-commit:
  parallel: true
  commands:
    tidy:  # slower than narness's start
      glob: "*.{txt,rst}"
      run: sleep 1; ./fix {staged_files}
      stage_fixed: true
    unstaged:
      glob: "*.md"
      run: ./fix {staged_files}

# the end
"""
FILLER = "\n" * 9


@pytest.fixture
def project(repo, tmp_path, monkeypatch):
    for folder in (INSTALLED / ".bin", *INSTALLED.glob("lefthook-*/bin")):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    script(repo, "fix", FIX)
    repo.commit({"narness.toml": RULE, "part.txt": f"first{FILLER}last\n"})
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    repo.git("push", "-qu", "origin", "main")
    return repo


def run(repo, *command):
    done = repo.run(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def init(repo, *flags):
    agents = () if "--uninstall" in flags else ("--agent", "claude")  # not whichever clients are on PATH
    return run(repo, "narness", "init", "--yes", "--no-workflow", *agents, *flags)


def refused(repo, *args):
    done = repo.run("git", *args)
    return done.returncode != 0 and (done.stdout + done.stderr).count("it is a slip") == 1


def causes(repo, **options):
    return " ".join(each["why"] for each in problems(doctor(repo, **options)).values())


def commits_are_gated(repo, *, fixes=True):
    """What the team's fixer mends lands, and the unstaged part of that file is neither judged nor lost."""
    repo.commit()
    repo.write({"new.txt": "OOPS\n"}).git("add", "new.txt")
    assert refused(repo, "commit", "-m", "slip")
    repo.git("rm", "-qf", "new.txt")
    repo.write({"part.txt": f"{'OOPS, fixable' if fixes else 'fixed'}{FILLER}last\n", ".git/ran": ""})
    repo.git("add", "part.txt")
    repo.write({"part.txt": repo.read("part.txt").replace("last", "OOPS")})
    run(repo, "git", "commit", "-m", "good")
    assert repo.git("show", "HEAD:part.txt") == f"fixed{FILLER}last"
    assert (repo.read("part.txt"), repo.read(".git/ran")) == (f"fixed{FILLER}OOPS\n", "ran\n")
    repo.git("checkout", "part.txt")
    assert not causes(repo)


def the_push_of_another_branch_is_gated(repo):
    repo.git("push", "--no-verify")
    repo.git("switch", "-c", "slip")
    repo.commit({"new.txt": "OOPS\n"})
    repo.git("switch", "main")
    assert refused(repo, "push", "origin", "slip")


def test_lefthook(project):
    repo = project.write({"lefthook.yml": LEFTHOOK})
    run(repo, "lefthook", "install")
    init(repo)
    assert "Nothing to change" in init(repo)
    run(repo, "lefthook", "validate")
    repo.write({"lefthook.yml": repo.read("lefthook.yml") + "colors: false\n"})
    run(repo, "lefthook", "install")
    commits_are_gated(repo)
    repo.write({"notes.md": "OOPS, fixable\n"}).git("add", "-A")
    assert refused(repo, "commit", "-m", "its fixer stages nothing")
    repo.git("reset", "--hard")
    repo.git("rm", "part.txt")
    assert "✓ zz-narness" in run(repo, "git", "commit", "-m", "only deletes")
    the_push_of_another_branch_is_gated(repo)

    repo.write({"lefthook-local.toml": "[pre-commit.commands.zz-narness]\nskip = true\n"})
    found = causes(repo, env={"LEFTHOOK_EXCLUDE": "narness"})
    assert "LEFTHOOK_EXCLUDE" in found and "`skip: true`" in causes(repo)
    registered = repo.read("lefthook.yml")
    assert "no entry of narness" in causes(
        repo.write({"lefthook-local.toml": None, "lefthook.yml": LEFTHOOK})
    )
    init(repo.write({"lefthook.yml": registered}), "--uninstall")
    assert repo.read("lefthook.yml") == LEFTHOOK + "colors: false\n"
    assert not (repo.root / ".git/hooks/pre-push").exists() and not causes(repo)


@pytest.mark.parametrize("reinstalled", [False, True])
def test_init_mends_what_an_earlier_version_did_to_lefthook(project, reinstalled):
    repo, config = project, "pre-commit:\n  jobs:\n    - run: ./fix {staged_files}\n      stage_fixed: true\n"
    run(repo.write({"lefthook.yml": config}), "lefthook", "install")
    init(repo.write({"lefthook.yml": None}))  # which moves lefthook's hook aside
    repo.write({"lefthook.yml": config, "narness.toml": f"{RULE}[commit-msg]\nenabled = true\n"})
    if reinstalled:
        run(repo, "lefthook", "install")
        assert "pre-commit.old" in causes(repo)
    init(repo)
    hooks = {file.name for file in (repo.root / ".git/hooks").iterdir() if file.suffix != ".sample"}
    assert hooks == {"pre-commit", "pre-push", "commit-msg"}
    repo.commit()
    repo.write({"part.txt": "OOPS, fixable\n"})
    assert "commit-msg" in repo.run("git", "commit", "-am", "no type").stderr and repo.git("status", "-s")
    repo.write({"part.txt": "OOPS, fixable\n", ".git/ran": ""})
    run(repo, "git", "commit", "-am", "fix: mend it")
    assert (repo.git("show", "HEAD:part.txt"), repo.read(".git/ran")) == ("fixed", "ran\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            ".lefthook.yaml",
            "# mine\r\npre-commit:\r\n   commands:\r\n      a:\r\n         run: |\r\n            mine",
        ),
        (
            "lefthook.yml",
            "x: &a {run: mine}\npre-commit:\n  commands:\n    a: *a\npre-push: {commands: {b: *a}}\n",
        ),
        ("lefthook.toml", '# mine\r\n[[pre-commit.jobs]]\r\nrun = "mine"  # why\r\n'),
        (".config/lefthook.toml", '[pre-commit]\ncommands = {a = {run = "mine"}}\n'),
        (
            ".config/lefthook.jsonc",
            '{\n\t// mine\n\t"pre-commit": {\n\t\t"jobs": [{"run": "mine"}]\n\t}\n}\n',
        ),
    ],
    ids=["crlf", "aliases", "toml", "inline-toml", "jsonc"],
)
def test_each_form_of_lefthooks_configuration(project, tmp_path, name, text):
    init(project.write({name: text.encode()}))
    hooks = json.loads(project.run("lefthook", "dump", "--format", "json").stdout)
    assert "mine" in str(hooks["pre-commit"]) and "zz-narness" in hooks["pre-commit"]["commands"]
    assert hooks["pre-push"]["commands"]["narness"]["use_stdin"]
    for receipt in (tmp_path / "home").rglob("receipts/*.json"):  # as in another clone
        receipt.unlink()
    init(project, "--uninstall")
    assert project.read(name) == text


def test_husky_with_lint_staged(project):
    repo = project.write({".lintstagedrc": '{"*.txt": "./fix"}', ".husky/pre-commit": "lint-staged\n"})
    init(repo)
    run(repo, "husky")
    assert "husky's `core.hooksPath`" in causes(repo)
    init(repo)
    run(repo, "husky")
    commits_are_gated(repo)
    the_push_of_another_branch_is_gated(repo)
    repo.git("clean", "-qxfd")
    assert "husky's own hook is missing" in causes(repo)
    repo.git("config", "--unset", "core.hooksPath")
    assert "husky is not installed" in causes(repo.write({".git/hooks/pre-commit": None}))


def test_simple_git_hooks(project):
    hooks = {"pre-commit": "./fix", "pre-push": "cat > .git/pushed; exit 0"}
    manifest = json.dumps({"simple-git-hooks": hooks}, indent=2)
    init(project)
    run(repo := project.write({"package.json": manifest}), "simple-git-hooks")
    assert "belongs to simple-git-hooks" in causes(repo)
    init(repo)
    assert "Nothing to change" in init(repo)
    run(repo, "simple-git-hooks")
    commits_are_gated(repo, fixes=False)
    the_push_of_another_branch_is_gated(repo)
    assert "refs/heads/slip" in repo.read(".git/pushed")
    init(repo, "--uninstall")
    assert repo.read("package.json") == manifest and "narness" not in repo.read(".git/hooks/pre-commit")


@pytest.mark.needs("pre-commit", "prek")
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_pre_commit_and_prek(project, runner):
    hook = "{id: a, name: a, entry: ./fix, language: system, files: txt$}"
    init(project)
    repo = project.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  - {hook}\n"})
    run(repo, runner, "install", "-f")
    assert f"belongs to {runner}" in causes(repo)
    init(repo)
    run(repo, runner, "install", "-f")
    commits_are_gated(repo, fixes=False)
    assert "SKIP" in causes(repo, env={"SKIP": "narness"})


def test_a_deleted_hook_is_missed_and_an_earlier_receipt_still_opens(project, tmp_path):
    init(project.write({".claude/settings.json": '{ "hooks": {} }'}))
    (receipt,) = (tmp_path / "home").rglob("receipts/*.json")
    settings = project.read(".claude/settings.json")
    found = causes(project.write({".git/hooks/pre-push": None, ".claude/settings.json": None}))
    assert "the file is gone" in found and "Claude Code's hooks" in found
    init(project.write({".claude/settings.json": settings.encode()}), "--no-git-hooks")
    assert not causes(project)
    receipt.write_text(json.dumps({key: json.loads(receipt.read_text())[key] for key in ("merged", "ran")}))
    init(project, "--uninstall")
    assert project.read(".claude/settings.json") == '{ "hooks": {} }'


def test_taking_narness_out_of_lefthooks_commit_hook_weakens_the_gate(repo):
    push = "pre-push:\n  commands:\n    narness: {run: .narness/narness pre-push}\n"
    repo.commit(
        {
            ".config/lefthook.yml": push.replace("pre-push:", "pre-commit:").replace("pre-push", "lefthook")
            + push
        }
    )
    repo.write({".config/lefthook.yml": push})
    assert [rule for _, _, rule in repo.check("--only", "test-discipline").located] == ["gate-weakened"]


OWN_HOOK = "repos:\n- repo: local\n  hooks:\n  - {id: a, name: a, entry: 'true', language: system}\n"
CONFIGURATIONS = {
    "pre-commit": {".pre-commit-config.yaml": OWN_HOOK},
    "prek": {".pre-commit-config.yaml": OWN_HOOK},
    "lefthook": {"lefthook.yml": "pre-commit:\n  commands:\n    a: {run: 'true'}\n"},
    "simple-git-hooks": {"package.json": '{"simple-git-hooks": {"pre-commit": "true"}}'},
}


@pytest.mark.needs("pre-commit", "prek")
@pytest.mark.parametrize("runner", CONFIGURATIONS)
def test_init_in_a_linked_work_tree_leaves_the_main_checkout_working(project, tmp_path, runner):
    project.git("worktree", "add", linked := tmp_path / "linked")
    main, project.root = project.root, linked
    project.write(CONFIGURATIONS[runner])
    if runner != "simple-git-hooks":  # which writes no path of its own into the hooks
        script(project, f".venv/bin/{runner}", "exit 1")
    if runner == "prek":  # it is preferred to pre-commit once a hook names it
        run(project, "prek", "install", "--allow-missing-config", "--scope", "repo")
    done = project.narness(
        "init", "--yes", "--agent", "claude", env={"PATH": f"{linked}/.venv/bin:{os.environ['PATH']}"}
    )
    assert done.returncode == 0, done.stderr
    project.root = main
    project.git("worktree", "remove", "--force", linked)
    assert runner.replace("-", "_").upper() in project.read(".git/hooks/pre-push").upper()
    run(project, "git", "commit", "--allow-empty", "-m", "on a branch without the runner's configuration")
    run(project, "git", "push")


@pytest.mark.parametrize("runner", ["pre-commit", "lefthook", "simple-git-hooks"])
def test_plain_hooks_stay_while_the_runner_is_missing(repo, tmp_path, monkeypatch, runner):
    (folder := tmp_path / "bin").mkdir()
    for name in ("narness", "git"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.defpath}")
    init(repo.write({"narness.toml": RULE}))
    assert f"{runner} was not found" in init(repo.write(CONFIGURATIONS[runner]))
    repo.write({"new.txt": "OOPS\n"}).git("add", "new.txt", "narness.toml")
    assert refused(repo, "commit", "-m", "slip")
