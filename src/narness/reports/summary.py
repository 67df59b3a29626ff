"""The job summary: a report in GitHub's Markdown, in which no tool's text is ever markup."""

import re
from collections.abc import Iterable, Sequence

from narness.gate.report import Report, Result
from narness.reports import wording
from narness.reports.text import verdict_line
from narness.system.display import count, printable

# GitHub drops a summary of over 1 MiB. A character is at most 4 bytes, and there are 5 sections.
SECTION_CHARACTERS = 50_000
ENTRY_CHARACTERS = 4_000

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
STATUS = {"passed": "passed", "failed": "**failed**", "error": "**could not check**", "skipped": "skipped"}


def render(report: Report) -> str:
    findings = [
        f"{wording.place(finding)} {result.checkpoint} {finding.rule} ({finding.severity})\n"
        + wording.explanation(finding)
        for result, finding in wording.errors_first(report)
    ]
    errors = [f"{wording.label(r)}: {wording.reason(r)}" for r in report.results if r.status == "error"]
    waivers = [f"{waiver.path}:{waiver.line} {wording.waived(waiver)}" for waiver in report.waivers]
    reasons = [f"{wording.label(r)}: {r.reason}" for r in report.results if r.reason and r.status != "error"]
    blocks = [
        f"## narness {_inline(verdict_line(report))}",
        f"Compared with {_inline(report.base[:12])}." if report.base else "",
        _table(report.results),
        _section("Could not check", errors),
        _section("Findings", findings),
        _section("Unchecked", [f"{files}: {gap.reason}" for files, gap in wording.gaps(report.unchecked)]),
        _section("Waivers", waivers),
        _section("Notes", [*report.notes, *reasons]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(results: Sequence[Result]) -> str:
    rows: list[Iterable[object]] = [
        ("check", "result", "new", "existing", "waived", "seconds"),
        ("---", "---", "--:", "--:", "--:", "--:"),
    ]
    for result in results:
        numbers = (len(result.findings), result.existing, result.waived, f"{result.seconds:.2f}")
        rows.append((_inline(wording.label(result)), STATUS[result.status], *numbers))
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows) if results else ""


def _section(title: str, entries: Sequence[str]) -> str:
    shown: list[str] = []
    room = SECTION_CHARACTERS
    for entry in map(printable, entries):
        text = entry if len(entry) <= ENTRY_CHARACTERS else entry[:ENTRY_CHARACTERS] + "..."
        room -= len(text)
        if room < 0:
            break
        shown.append(text)
    if not shown:
        return ""
    body = "\n\n".join(shown)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    hidden = len(entries) - len(shown)
    more = f"\n\nThe step's log has the {count(hidden, 'other')}." if hidden else ""
    return f"### {title}\n\n{fence}text\n{body}\n{fence}{more}"


def _inline(text: str) -> str:
    return PUNCTUATION.sub(r"\\\g<0>", printable(text).replace("\n", " "))
