"""A plugin that writes down what the tests read and list, so that a change there voids their result.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from contextlib import suppress
from os import getcwd, stat  # a test may replace these in `os`
from typing import Any

FOLDER = os.path.dirname(os.environ["NARNESS_TESTS"])
STARTED_NS = time.time_ns()
LISTINGS = ("os.listdir", "os.scandir")
EVENTS = frozenset({"open", "sqlite3.connect", *LISTINGS})
FILE_MODE, FOLDER_MODE = 0o100000, 0o040000
STANDARD_LIBRARY = f"{os.path.dirname(os.__file__)}/"
NO_INPUTS = ("/dev/", "/proc/", "/sys/", STANDARD_LIBRARY, f"{sys.pycache_prefix}/")

stamps: dict[str, list[int] | None] = {}  # None for what the run made itself


def note(event: str, args: tuple[Any, ...]) -> None:
    if event in EVENTS and isinstance(args[0], (str, bytes, os.PathLike)):
        with suppress(Exception):  # it would be raised in the test
            name = os.fsdecode(args[0])
            file = name if name.startswith("/") else f"{getcwd()}/{name}"
            if event == "open" and args[2] & (os.O_WRONLY | os.O_CREAT):
                stamps[file] = None
            elif file not in stamps and (event not in LISTINGS or is_listed_by_test()):
                stamps[file] = stamp(file, FOLDER_MODE if event in LISTINGS else FILE_MODE)


def is_listed_by_test() -> bool:
    """pytest and imports list folders too, such as the temporary one, which changes all the time."""
    frame: Any = sys._getframe(2)
    while (
        frame.f_code.co_filename.startswith(STANDARD_LIBRARY) and "-packages/" not in frame.f_code.co_filename
    ):
        frame = frame.f_back
    return not re.search("-packages/|^<", frame.f_code.co_filename)


def stamp(file: str, mode: int) -> list[int] | None:
    """As `narness.api.stamp` gives it."""
    try:
        status = stat(file)
    except OSError:
        return []
    if status.st_mode & 0o170000 != mode or status.st_ctime_ns >= STARTED_NS:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def finish() -> None:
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


pytest_sessionfinish = finish
sys.addaudithook(note)
