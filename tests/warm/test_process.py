"""The warm process: when it starts and ends, and what it notices."""

import json
import os
import shutil
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from support import BIN
from warm_support import WARM, await_end, children, eventually, kill

pytestmark = pytest.mark.slow

WRONG = 'x: int = ""\n'
FOUND = [("a.py", 1, "invalid-assignment")]
COMPILE = ("--fast", "--only", "compile", "--no-cache")
UNSET = {"NARNESS_WARM": None}
PLUGIN = """
import os

from narness.api import BuiltIn, Finding, hookimpl


class Spelling(BuiltIn):
    checkpoint = "lint"
    tool = "spelling"
    language = "python"

    def run(self, job):
        uses = job.warm(list)
        if uses is None:
            why = "cold"
        elif "crash" in job.tree.text("a.py"):
            raise RuntimeError("it lost its way")
        else:
            uses.append(job.name)
            why = f"use {len(uses)}"
        yield Finding("a.py", 1, "typo", why + os.environ.get("SUFFIX", ""), "mend it", severity="warning")


@hookimpl
def narness_checks():
    return [Spelling()]
"""


@pytest.fixture(autouse=True)
def project(repo):
    repo.commit({".gitignore": ".venv\n", "ty.toml": ""})
    repo.write({"a.py": WRONG})


def hook(repo, env):
    payload = json.dumps({"tool_input": {"file_path": str(repo.root / "a.py")}})
    done = repo.narness("check", "--fast", stdin=payload, env=env)
    assert (done.returncode, "a.py:1:10 compile invalid-assignment" in done.stderr) == (2, True)


def started(repo):
    """The process, and its checker."""
    assert repo.check(*COMPILE, env=WARM).located == FOUND
    status = repo.status()
    assert status["checkers"] == ["compile-ty"]
    (checker,) = children(status["pid"])
    return status["pid"], checker


def test_only_a_hook_outside_ci_starts_it(repo):
    repo.check(*COMPILE, env=UNSET)
    hook(repo, {**UNSET, "CI": "true"})
    hook(repo, {"NARNESS_WARM": "0"})
    assert not repo.status()["running"]
    hook(repo, UNSET)  # this returns only when every holder of its pipes has closed them
    first = repo.status()
    assert (first["running"], first["calls"]) == (True, 1)
    repo.check(*COMPILE, env={"NARNESS_WARM": "0"})
    repo.check(*COMPILE, env=UNSET)
    assert repo.status() == {**first, "calls": 2}


def test_its_socket_is_the_owners_alone(repo):
    started(repo)
    (folder,) = Path(os.environ["XDG_RUNTIME_DIR"]).iterdir()
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (folder, *folder.iterdir())]
    assert modes == [0o700, 0o600]
    folder.chmod(0o755)
    assert repo.check(*COMPILE, env=WARM).located == FOUND
    folder.chmod(0o700)
    assert repo.status()["calls"] == 1


def test_however_it_ends_it_leaves_no_children(repo):
    pid, checker = started(repo)
    assert repo.narness("warm", "stop").stdout == f"stopped: pid {pid}\n"
    await_end(pid, checker)
    pid, checker = started(repo)
    kill(pid)
    await_end(checker)
    pid, checker = started(repo)
    shutil.rmtree(repo.root)
    await_end(pid, checker)


def test_a_frozen_process_only_costs_a_wait(repo):
    pid, checker = started(repo)
    os.kill(pid, signal.SIGSTOP)
    try:
        hook(repo, UNSET)
        assert started(repo)[0] != pid
    finally:
        os.kill(pid, signal.SIGCONT)
    await_end(pid, checker)


def test_concurrent_calls_each_get_their_own_answer(repo):
    names = [f"m{number}.py" for number in range(4)]
    repo.write(dict.fromkeys(names, WRONG))
    with ThreadPoolExecutor(len(names)) as pool:
        for _ in ("racing to start it", "sharing it"):
            found = pool.map(lambda name: repo.check(*COMPILE, name, env=WARM).located, names)
            assert list(found) == [[(name, 1, "invalid-assignment")] for name in names]
    assert repo.status()["calls"] >= len(names)


def test_an_interrupted_caller_ends_the_running_tool(repo):
    run = json.dumps(["sh", "-c", "echo $$ > ../pid.new; mv ../pid.new ../pid; exec sleep 600"])
    repo.write({"narness.toml": f'[[commands]]\ncheckpoint = "lint"\nid = "slow"\nrun = {run}\n'})
    command, note = [BIN / "narness", "check", "--only", "lint", "a.py"], repo.root.parent / "pid"
    with subprocess.Popen(command, cwd=repo.root, env=os.environ | WARM, stderr=subprocess.PIPE) as caller:
        eventually(note.exists)
        tool = int(note.read_text())
        parent = psutil.Process(tool).ppid()
        caller.send_signal(signal.SIGINT)
        assert b"interrupted" in caller.communicate()[1]
    assert parent != caller.pid
    await_end(tool)


def test_it_notices_packages_configuration_and_tools(repo):
    def rules():
        return [rule for _, _, rule in repo.check(*COMPILE, "a.py", env=WARM).located]

    packages = repo.install("ty")
    repo.write({"a.py": "import rates\nx: int = rates.VAT\n"})
    assert rules() == ["import-not-found"]
    (packages / "rates.py").write_text("VAT: str\n")
    assert rules() == ["invalid-assignment"]
    repo.commit({"narness.toml": 'exclude = ["a.py"]\n'})
    assert rules() == []
    repo.commit({"narness.toml": None})
    assert rules() == ["invalid-assignment"]
    (repo.root / ".venv/bin/ty").write_text("#!/bin/sh\necho another ty >&2; exit 3\n")
    assert "another ty" in repo.check(*COMPILE, env=WARM).result("compile")["reason"]
    assert repo.status()["calls"] == 5


def test_a_third_partys_warm_checker(repo, tmp_path):
    site = tmp_path / "site"
    (info := site / "spelling-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: spelling\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[narness]\nspelling = spelling\n")
    (site / "spelling.py").write_text(PLUGIN)

    def says(**variables):
        env = {**WARM, "PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1", **variables}
        (finding,) = repo.check("--fast", "--only", "lint", "--no-cache", "--all", env=env).findings
        return finding["why"]

    assert [says(), says(), says(SUFFIX="!"), says()] == ["use 1", "use 2", "use 1!", "use 1"]
    repo.write({"a.py": "crash = 1\n"})
    assert says() == "cold"
    repo.write({"a.py": "x = 1\n"})
    assert says() == "use 1"
    (site / "spelling.py").write_text(PLUGIN.replace('"cold"', '"new"').replace("use {", "new {"))
    assert [says(), says()] == ["new", "new 1"]


def test_uninstalling_narness_stops_it(repo):
    repo.check(*COMPILE, env=WARM)
    assert "stop the warm process" in repo.narness("init", "--uninstall", "--dry-run").stdout
    pid = repo.status()["pid"]
    assert repo.narness("init", "--uninstall", "--yes").returncode == 0
    await_end(pid)
