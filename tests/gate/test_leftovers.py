"""narness deletes only what it made, and leaves nothing behind, even when it is killed."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from kill_support import killed_at
from support import BIN
from warm_support import await_end, eventually, kill

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}
PYTEST = {"pytest.ini": "[pytest]\n"}
FIX = ("check", "--only", "format", "--fix")


@pytest.fixture
def temp(tmp_path, monkeypatch):
    (folder := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def plant(folder, text="/gone"):
    """A folder that looks like a store of a work tree that was last checked in 1970."""
    folder.mkdir(parents=True)
    (folder / "used").write_text(text)
    os.utime(folder / "used", (0, 0))
    return folder / "used"


@pytest.mark.parametrize("is_usable", [False, True])
def test_only_what_narness_made_is_tidied(repo, tmp_path, temp, is_usable):
    cache = tmp_path / "cache"
    others = [plant(temp / "mine"), plant(temp / "narness-mine")]
    others += [plant(cache / "narness" / name) for name in ("mine", "0" * 24) if is_usable]
    if not is_usable:
        cache.touch()
    checked = repo.write({**RUFF, "a.py": "x = 1\n"}).check(
        "--only", "lint", env={"XDG_CACHE_HOME": str(cache)}
    )
    assert checked.code == 0
    assert all(file.exists() for file in others)


@pytest.mark.slow
def test_the_store_of_a_work_tree_that_is_gone_is_tidied(repo, tmp_path):
    repo.write({**RUFF, "a.py": "x = 1\n"}).check("--only", "lint")
    (used,) = tmp_path.glob("home/.cache/narness/*/used")
    os.utime(used, (0, time.time() - 2 * 24 * 3600))
    repo.root = repo.root.rename(tmp_path / "elsewhere")
    repo.check("--only", "lint")
    assert not used.parent.exists()


def test_a_fix_keeps_the_owner_and_the_hard_links(repo, tmp_path):
    repo.commit(RUFF)
    repo.write({"linked.py": "x   =   1\n", "grown.py": "x=1\n", "owned.py": "y=2\n"})
    for name in ("linked.py", "grown.py"):
        os.link(repo.root / name, tmp_path / name)
    owner = (12345, 54321) if os.getuid() == 0 else (os.getuid(), os.getgroups()[-1])
    os.chown(repo.root / "owned.py", *owner)
    assert repo.narness(*FIX).returncode == 0
    assert [(tmp_path / name).read_text() for name in ("linked.py", "grown.py")] == ["x = 1\n"] * 2
    status = (repo.root / "owned.py").stat()
    assert (repo.read("owned.py"), status.st_uid, status.st_gid) == ("y = 2\n", *owner)


@pytest.mark.slow
def test_a_killed_fix_loses_nothing_and_its_draft_goes(repo, tmp_path):
    repo.commit(RUFF)
    repo.write({"a.py": "x=1\n", ".narness-notes": "mine\n"})
    assert repo.narness(*FIX, env=killed_at(tmp_path, repo.root, "os.rename")).returncode == -signal.SIGKILL
    assert repo.read("a.py") == "x=1\n"
    repo.check("--only", "lint")
    assert repo.git("status", "--porcelain").splitlines() == ["?? .narness-notes", "?? a.py"]


def waiting_suite(repo, tmp_path):
    """Starts narness on a test that never ends. Returns it, pytest, and a daemon that the test started."""
    endless = f"""
        import os, subprocess, time

        def test_endless():
            daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
            with open("{tmp_path}/pids.new", "w") as file:
                print(os.getpid(), daemon.pid, file=file)
            os.rename("{tmp_path}/pids.new", "{tmp_path}/pids")
            time.sleep(600)
    """
    repo.commit({**PYTEST, "test_a.py": endless})
    run = subprocess.Popen(
        [BIN / "narness", "check", "--only", "test"], cwd=repo.root, stderr=subprocess.DEVNULL
    )
    eventually((tmp_path / "pids").exists)
    return run, *map(int, (tmp_path / "pids").read_text().split())


@pytest.mark.slow
def test_a_kill_ends_the_tests_and_removes_the_temporary_folder(repo, tmp_path, temp):
    run, *started = waiting_suite(repo, tmp_path)
    run.kill()
    run.wait()
    await_end(*started)
    eventually(lambda: not list(temp.glob("narness-*")))


@pytest.mark.slow
def test_the_next_run_removes_a_folder_that_nothing_else_could(repo, tmp_path, temp):
    run, *started = waiting_suite(repo, tmp_path)
    repo.check("--only", "lint")
    assert len(list(temp.glob("narness-*"))) == 1  # it is in use
    run.send_signal(signal.SIGSTOP)
    kill(*(child.pid for child in psutil.Process(run.pid).children()), *started, run.pid)
    run.wait()
    repo.check("--only", "lint")
    assert not list(temp.glob("narness-*"))


@pytest.mark.slow
@pytest.mark.parametrize("own_session", [False, True])
def test_a_tests_background_child_ends_with_the_check(repo, tmp_path, own_session):
    leaving = f"""
        import pathlib, subprocess

        def test_leaves():
            child = subprocess.Popen(["sleep", "600"], start_new_session={own_session})
            pathlib.Path("{tmp_path}/pid").write_text(str(child.pid))
    """
    assert repo.write({**PYTEST, "test_a.py": leaving}).check("--only", "test").code == 0
    await_end(int((tmp_path / "pid").read_text()))


@pytest.mark.slow
@pytest.mark.parametrize(("fixture", "options"), [("", ""), ("capsys", ""), ("capfd", "-n1")])
def test_a_test_that_prints_for_ever_is_ended_at_the_limit(repo, fixture, options):
    printing = f"""
        import time

        def test_prints({fixture}):
            for _ in range(1000):
                print("x" * 2**20)
                time.sleep(0.002)
    """
    repo.write({"pytest.ini": f"[pytest]\naddopts = {options}\n", "test_a.py": printing})
    result = repo.check("--only", "test").result("test")
    assert (result["status"], "limit of 256 MB" in result["reason"]) == ("error", True)


@pytest.mark.slow
def test_replay_keeps_two_checkouts_at_most(repo, tmp_path):
    test = "def test_a():\n    assert {} > 0\n"
    for n in range(5):
        repo.write({f"p{n}/pyproject.toml": "[tool.pytest.ini_options]\n", f"p{n}/test_a.py": test.format(1)})
    repo.commit()
    checked = repo.write({f"p{n}/test_a.py": test.format(2) for n in range(5)}).check(
        "--only", "test-discipline"
    )
    replays = [each["status"] for each in checked.results("test-discipline") if each["tool"] == "replay"]
    assert replays == ["passed"] * 5
    assert len(list(tmp_path.glob("home/.cache/narness/*/trial-*"))) <= 2
