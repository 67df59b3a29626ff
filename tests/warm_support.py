"""A repository with a warm process, and the means to see who did the checking."""

import json
import os
import signal
import sys
import time
from contextlib import suppress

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


class WarmRepo(Repo):
    def status(self):
        return json.loads(self.narness("warm", "status", "--format", "json").stdout)

    def processes(self):
        """Each living process's parent."""
        rows = map(str.split, Repo(self.root.parent).run("ps", "-Ao", "pid=,ppid=,stat=").stdout.splitlines())
        return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}

    def children(self, pid):
        return [child for child, parent in self.processes().items() if parent == pid]

    def await_end(self, *pids):
        eventually(lambda: self.processes().keys().isdisjoint(pids))

    def kill(self, *pids):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.await_end(*pids)

    def install(self, tool):
        """A .venv whose type checker notes each cold run. Returns its site-packages."""
        packages = make_environment(self.root / ".venv")
        spy = self.root / ".venv/bin" / tool
        spy.write_text(SPIES[tool].format(log=self.root.parent / "cold-runs", bin=BIN, python=sys.executable))
        spy.chmod(0o755)
        return packages

    def compare(self, *paths):
        """The warm process's report, which must equal a cold one, and whether a warm checker made it."""
        log, arguments = self.root.parent / "cold-runs", ("--fast", "--only", "compile", *paths)
        log.write_text("")
        warm = self.check(*arguments, env=WARM)
        ran_cold = str(self.root) in log.read_text().split("\n")
        cold = self.check(*arguments, env={"XDG_CACHE_HOME": str(self.root.parent / "cold-cache")})
        assert _verdict(warm) == _verdict(cold)
        ran = any(each["status"] != "skipped" and not each["cached"] for each in warm.results("compile"))
        return warm, ran and not ran_cold


def _verdict(checked):
    results = [{**each, "seconds": None, "cached": None} for each in checked.report["results"]]
    return checked.code, {**checked.report, "seconds": None, "results": results}
