"""A report, cut to what an agent should read."""

from pathlib import Path

from narness.gate.report import Report
from narness.reports import text
from narness.system import files
from narness.system.places import cache_home

CHARACTERS = 4000
FRAME_CHARACTERS = 50  # what a host's adapter may put before it
KEPT_REPORTS = 50
SAVED_REPORT = "[0-9a-f]" * 12 + ".txt"


def of(report: Report, *, before: str = "", after: str = "", known: frozenset[str] = frozenset()) -> str:
    """Findings whose `text.name` is `known` get one line each."""
    room = CHARACTERS - FRAME_CHARACTERS - len(before) - len(after)
    return before + text.for_agent(report, room, _save, known) + after


def joined(reports: list[Report]) -> Report:
    """The reports of several work trees, as one."""
    return Report(
        base=next((report.base for report in reports if report.base), None),
        results=tuple(result for report in reports for result in report.results),
        waivers=tuple(waiver for report in reports for waiver in report.waivers),
        fixed=tuple(path for report in reports for path in report.fixed),
        notes=tuple(note for report in reports for note in report.notes),
        unchecked=tuple(gap for report in reports for gap in report.unchecked),
        strict=any(report.strict and report.unchecked for report in reports),
        seconds=sum(report.seconds for report in reports),
    )


def _save(report: str) -> Path | None:
    file = Path(cache_home(), "reports", f"{files.digest(report)[:12]}.txt")
    try:
        files.write(file, report.encode(), mode=0o600)
        files.keep_newest(file.parent.glob(SAVED_REPORT), KEPT_REPORTS)
    except OSError:
        return None
    return file
