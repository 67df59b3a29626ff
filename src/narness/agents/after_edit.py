"""The answer to an agent's edit."""

import sys
from dataclasses import replace
from pathlib import Path

from narness.agents.payload import Edited
from narness.gate import run
from narness.gate.request import Request, Scope
from narness.reports import text
from narness.system import files
from narness.system.store import cache_home

FEEDBACK_CHARACTERS = 4000
KEPT_REPORTS = 50
BLOCK = 2


def answer(event: Edited, request: Request) -> int:
    if event.file is None:
        return 0
    folder = next(above for above in event.file.parents if above.is_dir())
    originals = {} if event.original is None else {event.file: event.original}
    report = run.check(
        replace(request, folder=folder, scope=Scope((event.file,)), agent=True, fix=True, originals=originals)
    )
    if report.verdict == "pass":
        return 0
    sys.stderr.write(text.for_agent(report, FEEDBACK_CHARACTERS, _save))
    return BLOCK if report.verdict == "fail" else 1


def _save(report: str) -> Path | None:
    file = cache_home() / "reports" / f"{files.digest(report)[:12]}.txt"
    try:
        files.write(file, report.encode(), mode=0o600)
        for old in sorted(file.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-KEPT_REPORTS]:
            old.unlink()
    except OSError:
        return None
    return file
