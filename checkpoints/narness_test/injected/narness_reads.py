"""A pytest plugin that writes down which files the tests read, so that an edit to one voids their result.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress
from os import getcwd, stat  # a test may replace these in `os`
from typing import Any

FOLDER = os.path.dirname(os.environ["NARNESS_PYTEST"])
STARTED_NS = time.time_ns()
NO_INPUTS = ("/dev/", "/proc/", "/sys/", f"{os.path.dirname(os.__file__)}/", f"{sys.pycache_prefix}/")

stamps: dict[str, list[int] | None] = {}  # None for what the run made itself


def note(event: str, args: tuple[Any, ...]) -> None:
    if (event == "open" or event == "sqlite3.connect") and isinstance(args[0], (str, bytes, os.PathLike)):
        with suppress(Exception):  # it would be raised in the test
            name = os.fsdecode(args[0])
            file = name if name.startswith("/") else f"{getcwd()}/{name}"
            if event == "open" and args[2] & (os.O_WRONLY | os.O_CREAT):
                stamps[file] = None
            elif file not in stamps:
                stamps[file] = stamp(file)


def stamp(file: str) -> list[int] | None:
    """As `narness.api.stamp` gives it."""
    try:
        status = stat(file)
    except OSError:
        return []
    if status.st_mode & 0o170000 != 0o100000 or status.st_ctime_ns >= STARTED_NS:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def pytest_sessionfinish() -> None:
    # A module with cached bytecode is imported without being opened.
    for module in list(sys.modules.values()):
        with suppress(Exception):
            note("open", (object.__getattribute__(module, "__file__"), "r", 0))
    read = {
        os.path.realpath(file): value
        for file, value in list(stamps.items())
        if value is not None and not file.startswith(NO_INPUTS) and "-packages/" not in file
    }
    with open(os.path.join(FOLDER, f"reads-{os.getpid()}.json"), "w") as report:
        json.dump(read, report)


sys.addaudithook(note)
