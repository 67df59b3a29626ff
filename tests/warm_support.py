"""A repository with a warm process, and the means to see who did the checking."""

import json
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from python_support import make_environment
from support import BIN, Repo

WARM = {"NARNESS_WARM": "1"}
SPIES = {
    "ty": '#!/bin/sh\n[ "$1" = check ] && pwd -P >> "{log}"\nexec "{bin}/ty" "$@"\n',
    "mypy": (
        "#!{python}\nimport os\nfrom mypy.__main__ import console_entry\n"
        'with open("{log}", "a") as log:\n    print(os.getcwd(), file=log)\nconsole_entry()\n'
    ),
}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def children(pid):
    return [child.pid for child in psutil.Process(pid).children(recursive=True)]


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def await_end(*pids):
    eventually(lambda: all(map(has_ended, pids)))


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    await_end(*pids)


class WarmRepo(Repo):
    def status(self):
        return json.loads(self.narness("warm", "status", "--format", "json").stdout)

    def install(self, tool):
        """A .venv whose type checker notes each cold run. Returns its site-packages.

        `tool` may name an older version, as in mypy-1.20.
        """
        name, _, version = tool.partition("-")
        python = Path(shutil.which(tool)).resolve().with_name("python") if version else sys.executable
        packages = make_environment(self.root / ".venv")
        spy = self.root / ".venv/bin" / name
        spy.write_text(SPIES[name].format(log=self.root.parent / "cold-runs", bin=BIN, python=python))
        spy.chmod(0o755)
        return packages

    def compare(self, *paths):
        """The warm process's report, which must equal a cold one, and whether a warm checker made it."""
        log, arguments = self.root.parent / "cold-runs", ("--fast", "--only", "compile", *paths)
        log.write_text("")
        warm = self.check(*arguments, env=WARM)
        ran_cold = str(self.root) in log.read_text().split("\n")
        cold = self.check(*arguments, env={"XDG_CACHE_HOME": str(self.root.parent / "cold-cache")})
        assert _verdict(warm) == _verdict(cold), f"warm: {warm.report}\ncold: {cold.report}"
        ran = any(each["status"] != "skipped" and not each["cached"] for each in warm.results("compile"))
        return warm, ran and not ran_cold


def _verdict(checked):
    results = [{**each, "seconds": None, "cached": None} for each in checked.report["results"]]
    return checked.code, {**checked.report, "seconds": None, "results": results}
