import json
import os
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from narness.testing import isolate
from support import CHECKOUT, Repo

# Most runs of a program here are too short for anything but its start to matter.
QUICK_STARTS = {
    "PYTEST_ADDOPTS": "-p no:anyio -p no:platformdirs",  # plugins that came with other packages
    "MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


@cache
def go_folders():
    """Go's caches outlive each test's HOME, or every test would build the standard library."""
    if not shutil.which("go"):
        return {}
    return json.loads(subprocess.check_output(["go", "env", "-json", "GOCACHE", "GOMODCACHE"]))


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the real HOME, git settings, cache, CI or agent."""
    for name, value in go_folders().items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PATH", str(CHECKOUT / ".tools/bin"), prepend=os.pathsep)
    isolate(monkeypatch, tmp_path / "home")
    for name, value in QUICK_STARTS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo.create(tmp_path / "repo")


def pytest_configure(config):
    # A shell's background job ignores interrupts, and so would every program that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line(
        "markers", "needs(*programs): skipped where one is missing, and failed there in CI"
    )


def pytest_runtest_setup(item):
    path = os.pathsep.join(
        [str(Path(sys.executable).parent), str(CHECKOUT / ".tools/bin"), os.environ["PATH"]]
    )
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program, path=path):
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"{program} is not installed: scripts/install-tools installs it")
