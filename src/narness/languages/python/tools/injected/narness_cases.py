"""What narness asks of a run of the tests and how it is answered, for pytest and unittest alike.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import json
import os
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

REQUEST = json.loads(Path(os.environ["NARNESS_TESTS"]).read_text())
LEFT_OUT = frozenset(REQUEST["left_out"])
REUSED = {(file, name) for file, names in REQUEST["reused"].items() for name in names}
TIER_FOLDERS = {
    "e2e": re.compile(r"(tests?[-_])?(e2e|end[-_]to[-_]end)([-_]tests?)?"),
    "integration": re.compile(r"(tests?[-_])?integration([-_]tests?)?"),
}


def stale_copy() -> str:
    """Tests of a copy that was installed before the change would pass it unseen."""
    for name, source in REQUEST["sources"].items():
        copy = getattr(sys.modules.get(name), "__file__", None) or ""
        is_installed = "-packages/" in copy and copy.endswith(".py")
        if is_installed and Path(copy).read_bytes().splitlines() != Path(source).read_bytes().splitlines():
            return f"the tests import another version of {name}, from {copy}; run: pip install -e ."
    return ""


def write_report(cases: list[dict[str, Any]], stopped: str = "", unfinished: int = 0) -> None:
    Path(REQUEST["report"]).write_text(
        json.dumps({"cases": cases, "stopped": stopped, "unfinished": unfinished, "extensions": extensions()})
    )


def extensions() -> dict[str, str]:
    """The compiled modules that were imported, each with its file."""
    modules = {name: each for name, each in list(sys.modules.items()) if type(each) is type(sys)}
    files = {name: str(vars(module).get("__file__")) for name, module in modules.items()}
    return {name: file for name, file in files.items() if file.endswith(".so")}


def describe(error: BaseException, file: str) -> dict[str, Any]:
    """The error, the line of `file` that led to it, and the project's line that raised it."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append((error.filename, error.lineno))
        message = f"{type(error).__name__}: {error.msg}"
    else:
        message = re.sub(
            r"^AssertionError: (?=assert )", "", "".join(traceback.format_exception_only(type(error), error))
        )
    ours = [
        (name, line)
        for name, line in frames
        if name.startswith(REQUEST["folder"]) and "-packages/" not in name
    ]
    if ours and ours[-1][0] != file:
        first, _, rest = message.partition("\n")
        message = f"{first} (at {ours[-1][0]}:{ours[-1][1]})\n{rest}"
    lines = [line for name, line in frames if name == file]
    return {"message": message, "line": lines[-1]} if lines else {"message": message}


def tier_of(file: str, marks: Iterable[str]) -> str:
    """The nearest mark decides, then the folder. Any other test is a unit test."""
    marked = (name for name in marks if name in ("unit", *TIER_FOLDERS))
    folders = Path(os.path.relpath(file, REQUEST["folder"])).parts[:-1]
    placed = (tier for tier, pattern in TIER_FOLDERS.items() if any(map(pattern.fullmatch, folders)))
    return next(marked, None) or next(placed, "unit")
