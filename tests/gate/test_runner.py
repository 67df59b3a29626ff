"""Plugins, parallel checks, timeouts and interrupts."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from contextlib import suppress
from textwrap import dedent

import psutil
import pytest

from support import BIN

PLUGIN = """
from narness.api import BuiltIn, Checkpoint, Finding, hookimpl

class Own(BuiltIn):
    checkpoint = "spelling"

    def plan(self, job):
        return "every file"

    def run(self, job):
        {body}

@hookimpl
def narness_checkpoints():
    return [Checkpoint("spelling", "Is it spelt right?")]

@hookimpl
def narness_checks():
    return [Own()]
"""
LINGERER = "sleep 600 & echo $! > ../pid.new; mv ../pid.new ../pid; trap '' TERM; wait"


def installed(tmp_path, source):
    """The environment in which a third party's plugin is found by its entry point."""
    info = tmp_path / "site/spelling-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: spelling\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[narness]\nspelling = spelling\n")
    (info.parent / "spelling.py").write_text(dedent(source))
    return {"PYTHONPATH": str(info.parent)}


def command(id, script):
    return f'[[commands]]\ncheckpoint = "lint"\nid = "{id}"\nrun = {json.dumps(["sh", "-c", script])}\n'


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_another_packages_plugin_adds_a_checkpoint(repo, tmp_path):
    env = installed(tmp_path, PLUGIN.format(body='yield Finding("a.txt", 1, "typo", "teh", "write the")'))
    assert repo.write({"a.txt": "teh\n"}).check(env=env).located == [("a.txt", 1, "typo")]


@pytest.mark.parametrize(
    "source",
    [PLUGIN.format(body="return 1 / 0"), PLUGIN.format(body="raise SystemExit(0)"), "import no_such_module"],
)
def test_a_plugin_that_raises_is_an_error_and_the_others_still_run(repo, tmp_path, source):
    checked = repo.write({"a.py": "x = y\n"}).check(
        "--only", "lint,spelling", env=installed(tmp_path, source)
    )
    assert (checked.result("spelling")["status"], checked.result("lint")["status"]) == ("error", "failed")
    assert "spelling.py" in checked.result("spelling")["reason"]


@pytest.mark.slow
def test_a_plugin_that_hangs_times_out(repo, tmp_path):
    env = installed(tmp_path, PLUGIN.format(body="__import__('time').sleep(600)"))
    repo.write({"narness.toml": "[checkpoints.spelling]\ntimeout = 0.1\n"})
    assert "timed out" in repo.check("--only", "spelling", env=env).result("spelling")["reason"]


def test_checks_run_side_by_side(repo):
    meet = "touch ../{}; until [ -e ../{} ]; do sleep 0.02; done"
    text = command("a", meet.format("a", "b")) + command("b", meet.format("b", "a"))
    assert (
        repo.write({"narness.toml": f"{text}[checkpoints.lint]\ntimeout = 30\n"}).check("--only", "lint").code
        == 0
    )


@pytest.mark.slow
def test_a_timeout_ends_the_whole_process_group(repo, tmp_path):
    repo.write({"narness.toml": command("slow", LINGERER) + "[checkpoints.lint]\ntimeout = 1\n"})
    checked = repo.check("--only", "lint")
    assert (checked.code, checked.result("lint")["reason"]) == (1, "sh timed out after 1 s")
    wait_for(lambda: has_ended(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_whole_process_group(repo, tmp_path, number):
    repo.write({"narness.toml": command("slow", LINGERER)})
    with subprocess.Popen(
        [BIN / "narness", "check", "--only", "lint"], cwd=repo.root, stderr=subprocess.PIPE
    ) as run:
        wait_for((tmp_path / "pid").exists)
        run.send_signal(number)
        assert (run.wait(60), b"interrupted" in run.stderr.read()) == (1, True)
    wait_for(lambda: has_ended(int((tmp_path / "pid").read_text())))


@pytest.mark.slow
def test_only_a_new_syntax_error_makes_the_tests_pointless(repo):
    repo.commit(
        {
            "pytest.ini": "[pytest]\n",
            "old.py": "def (\n",
            "test_a.py": "def test_a():\n    assert 1 + 1 == 2\n",
        }
    )
    checked = repo.write({"old.py": "def (\n\n"}).check("--only", "lint,test")
    assert checked.result("test")["status"] == "passed"
    checked = repo.write({"new.py": "def (\n"}).check("--only", "lint,test")
    assert (checked.result("test")["status"], checked.result("lint")["status"]) == ("skipped", "failed")
    assert "new.py" in checked.result("test")["reason"]


@pytest.mark.slow
def test_progress_is_live_on_a_terminal_and_plain_elsewhere(repo):
    repo.write({"narness.toml": command("own", "sleep 0.3")})
    assert "\x1b" not in repo.narness("check", "--only", "lint").stderr
    ours, theirs = pty.openpty()
    shown = b""
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([BIN / "narness-lint"], cwd=repo.root, stderr=theirs, env=env), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert b"\x1b[?25l" in shown and b"lint (own): passed" in shown


FORMATTER = """
from narness.api import BuiltIn, Finding, Formatter, hookimpl

class Own(BuiltIn, Formatter):
    def plan(self, job):
        {plan}

    def run(self, job):
        {run}

    def reformat(self, job, path, content):
        raise SystemExit(0)

@hookimpl
def narness_checks():
    return [Own()]
"""


@pytest.mark.parametrize(
    "source",
    [
        FORMATTER.format(plan="return ''", run='yield Finding("a.txt", 1, "unformatted", "why", "fix")'),
        FORMATTER.format(plan="return ''", run="raise KeyboardInterrupt"),
        FORMATTER.format(plan="raise SystemExit(0)", run="return []"),
        "raise SystemExit(0)",
    ],
)
def test_a_plugin_that_exits_neither_passes_nor_hangs(repo, tmp_path, source):
    checked = repo.write({"a.txt": "a\n"}).check("--only", "format", "--fix", env=installed(tmp_path, source))
    assert (checked.code, checked.report["verdict"]) == (1, "error")


ORDERED = """
    from narness.api import Checkpoint, hookimpl

    @hookimpl({option})
    def narness_checks():
        {body}
"""


@pytest.mark.parametrize(
    ("body", "results"),
    [
        ("return [[c for c in checks if c.tool != 'ruff'] for checks in (yield)]", {"lint": "skipped"}),
        ("yield; raise RuntimeError('late')", {"lint": "failed", "spelling": "error"}),
    ],
)
def test_a_plugin_may_wrap_a_hook(repo, tmp_path, body, results):
    env = installed(tmp_path, ORDERED.format(option="wrapper=True", body=body))
    checked = repo.write({"a.py": "x = y\n"}).check("--only", "lint", env=env)
    assert {each["checkpoint"]: each["status"] for each in checked.report["results"]} == results


@pytest.mark.parametrize(
    ("option", "tool"), [("", "narness"), ("tryfirst=True", "narness"), ("trylast=True", "ruff")]
)
def test_a_plugin_may_choose_its_place(repo, tmp_path, option, tool):
    body = "from narness.api import BuiltIn; return [type('Own', (BuiltIn,), OWN)()]"
    own = "    OWN = {'checkpoint': 'lint', 'language': 'python', 'run': lambda *_: ()}\n"
    env = installed(tmp_path, ORDERED.format(option=option, body=body) + own)
    assert repo.write({"a.py": ""}).check("--only", "lint", env=env).result("lint")["tool"] == tool


@pytest.mark.parametrize(("flags", "env"), [(["-v"], {}), ([], {"NARNESS_DEBUG": "1"})])
@pytest.mark.slow
def test_debugging_shows_commands_the_cache_and_tracebacks(repo, tmp_path, flags, env):
    env = {**env, **installed(tmp_path, PLUGIN.format(body="raise RuntimeError('deep')"))}
    repo.write({"a.py": "x = 1\n"})
    first, second = (repo.narness("check", "--only", "lint,spelling", *flags, env=env).stderr for _ in "12")
    assert re.search(rf"debug: ran \S+ruff check .* in {repo.root}: [\d.]+ s", first)
    assert ("cache: miss for lint-ruff" in first, "cache: hit for lint-ruff" in second) == (True, True)
    assert "debug: Traceback (most recent call last)" in first
    assert "debug:" not in repo.narness("check", "--only", "lint").stderr
