import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from itertools import pairwise

import pytest
import yaml

from support import BIN, CHECKOUT, Repo

pytestmark = pytest.mark.slow

CONFIG = ".pre-commit-config.yaml"
FAULT = "print(undefined)\n"
PROJECT = {"pyproject.toml": "[project]\nname = 'shop'\n", ".gitignore": ".venv/\n"}


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """narness as a git repository, and a home for pre-commit, so that it builds the hook only once."""
    folder = tmp_path_factory.mktemp("published")
    source = folder / "narness"
    for name in ("src", "checkpoints"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, source)
    return source, folder / "pre-commit"


@pytest.fixture
def configure(repo, published, monkeypatch):
    """Commits a project whose pre-commit configuration has these hooks, and installs git's hooks."""
    source, home = Repo(published[0]), published[1]
    if not (source.root / ".git").exists():
        source.git("init", "-q")
        source.commit()
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home))
    # The project must not find its tools or packages in the environment that runs these tests.
    path = [folder for folder in os.get_exec_path() if folder != str(BIN)]
    monkeypatch.setenv("PATH", os.pathsep.join(path))
    monkeypatch.delenv("VIRTUAL_ENV")

    def configure(hooks, files, **top):
        entry = {"repo": source.root.as_uri(), "rev": source.git("rev-parse", "HEAD"), "hooks": hooks}
        commit = repo.commit({**PROJECT, CONFIG: json.dumps({**top, "repos": [entry]}), **files})
        assert pre_commit(repo, "install", "-t", "pre-commit", "-t", "pre-push").returncode == 0
        return commit

    return configure


def pre_commit(repo, *args, **options):
    return repo.run(BIN / "pre-commit", *args, **options)


def blamed(done):
    """The files with findings. The exit code must agree, and the hook must have run."""
    lines = [line.strip() for line in (done.stdout + done.stderr).splitlines()]
    files = [line.split(":")[0] for line, after in pairwise(lines) if after[:4] == "why:"]
    assert any(line.startswith("- hook id: narness") for line in lines), lines
    assert bool(done.returncode) == bool(files), lines
    return files


def test_commits_in_a_project_with_its_own_environment(repo, configure):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.root / ".venv"], check=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": ".venv"})
    files = {
        f"{packages}/only_here.py": "RATE: int = 2\n",
        "legacy.py": FAULT,
        "rates.py": "from only_here import RATE\n\nDOUBLE = RATE * 2\n",
        "price.py": "from rates import DOUBLE\n\nprint(DOUBLE)\n",
    }
    configure([{"id": "narness", "args": ["--only", "compile"]}], files)

    repo.write({"new.py": "from only_here import RATE\n\nprint(RATE)\n", "legacy.py": f"# old\n{FAULT}"})
    repo.git("add", "-A")
    repo.write({"untracked.py": FAULT, "new.py": FAULT})
    done = repo.run("git", "commit", "-m", "harmless")
    assert blamed(done) == []
    assert "passed: 1 check" in done.stderr
    assert repo.read("new.py") == FAULT

    assert blamed(repo.run("git", "commit", "-am", "faulty")) == ["new.py"]

    repo.git("restore", "new.py")
    repo.git("rm", "-q", "rates.py")
    assert blamed(repo.run("git", "commit", "-m", "only deletes")) == ["price.py"]


def test_a_hook_runs_once_for_more_files_than_a_command_line_holds(repo, configure):
    configure([{"id": "narness-lint"}], {})
    repo.write({f"{'long' * 55}{number}.py": "" for number in range(700)} | {"z.py": FAULT}).git("add", "-A")
    done = pre_commit(repo, "run")
    assert blamed(done) == ["z.py"]
    assert done.stdout.count("failed: 1 new finding") == 1
    assert "passed:" not in done.stdout


def test_what_pre_commit_selects_is_what_is_checked(repo, configure):
    hooks = [
        {"id": "narness-lint", "exclude": "_pb2", "files": "^(app|vendor)/"},
        {
            "id": "narness-lint",
            "alias": "tools",
            "files": "^tools/",
            "args": ["--no-cache"],
            "stages": ["manual"],
        },
    ]
    names = ["app/a.py", "app/b.py", "app/c_pb2.py", "vendor/d.py", "tools/e.py"]
    configure(hooks, dict.fromkeys(names, FAULT), exclude="^vendor/")
    repo.write({"app/untracked.py": FAULT})

    assert blamed(pre_commit(repo, "run")) == []
    assert blamed(pre_commit(repo, "run", "--all-files")) == ["app/a.py", "app/b.py"]
    assert blamed(pre_commit(repo, "run", "-va", "--hook-stage", "manual", "tools")) == ["tools/e.py"]
    inside = {"cwd": "app", "env": {"PWD": str(repo.root / "app")}}
    assert blamed(pre_commit(repo, "run", "--files", "b.py", "gone.py", **inside)) == ["app/b.py"]

    repo.write({"other.yaml": repo.read(CONFIG).replace("_pb2", "b.py")})
    assert blamed(pre_commit(repo, "run", "-a", "-c", "other.yaml")) == ["app/a.py", "app/c_pb2.py"]


def test_a_range_or_a_push_is_judged_as_committed(repo, configure, tmp_path):
    first = configure([{"id": "narness-lint"}], {"legacy.py": FAULT})
    repo.git("init", "-q", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    assert blamed(repo.run("git", "push", "origin", "main")) == ["legacy.py"]
    repo.git("push", "--no-verify", "origin", "main")

    second = repo.commit({"legacy.py": f"# old\n{FAULT}", "second.py": FAULT})
    repo.commit({"second.py": None, "third.py": FAULT})
    assert blamed(pre_commit(repo, "run", "--from-ref", first, "--to-ref", second)) == ["second.py"]
    repo.write({"third.py": ""}).git("add", "third.py")
    assert blamed(repo.run("git", "push", "origin", "main")) == ["third.py"]


def test_what_a_rebase_or_a_merge_brings_is_not_blamed(repo, configure, tmp_path):
    configure([{"id": "narness-lint"}], {})
    pre_commit(repo, "install", "-t", "pre-merge-commit")
    repo.git("init", "-q", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    repo.git("switch", "-qc", "topic")
    repo.commit({"topic.py": "x = 1\n"})
    repo.git("branch", "merging")
    repo.git("switch", "-q", "main")
    repo.commit({"mains.py": FAULT})
    repo.git("push", "-q", "--no-verify", "origin", "main", "topic")

    repo.git("rebase", "-q", "main", "topic")
    assert blamed(repo.run("git", "push", "--force", "origin", "topic")) == []
    repo.write({"own.py": FAULT}).git("add", "own.py")
    repo.git("commit", "-q", "--amend", "--no-edit", "--no-verify")
    assert blamed(repo.run("git", "push", "--force", "origin", "topic")) == ["own.py"]

    repo.git("switch", "-q", "merging")
    assert blamed(repo.run("git", "merge", "--no-edit", "main")) == []


@pytest.mark.needs("prek")
def test_prek_with_its_own_configuration_and_a_workspace(repo):
    def config(exclude):
        return f"""
            [[repos]]
            repo = "local"
            [[repos.hooks]]
            id = "narness"
            name = "narness"
            entry = "narness pre-commit --hook narness --only lint"
            language = "system"
            pass_filenames = false
            always_run = true
            verbose = true
            exclude = {exclude}
        """

    faults = dict.fromkeys(["a.py", "gen/b.py", "api/c.py", "api/gen/d.py"], FAULT)
    configs = {"prek.toml": config('{glob = ["gen/**", "api/**"]}'), "api/prek.toml": config('"^gen/"')}
    repo.commit({**PROJECT, **faults, **configs})
    done = repo.run("prek", "run", "--all-files")
    assert sorted(blamed(done)) == ["a.py", "api/c.py"]
    repo.write({"api/e.py": FAULT, "untracked.py": FAULT}).git("add", "api")
    assert blamed(repo.run("prek", "run")) == ["api/e.py"]


def test_there_is_a_working_hook_for_every_command(repo, configure):
    scripts = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"]
    ids = [hook["id"] for hook in yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())]
    assert set(ids) == {
        *scripts,
        "narness-fast",
        "narness-full",
        "narness-rules-export",
        "narness-commit-msg",
    }
    ids.remove("narness-commit-msg")  # it runs at another stage, and has a test of its own
    assert repo.narness("rules", "export").returncode == 0
    configure([{"id": each} for each in ids], {})
    done = pre_commit(repo, "run")
    assert (done.returncode, done.stdout.count("Passed")) == (0, len(ids)), done.stdout
