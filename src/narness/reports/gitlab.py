"""GitLab's Code Quality report, which a merge request shows."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from narness.gate.report import Report
from narness.model.finding import UNCHECKED
from narness.reports import wording
from narness.reports.sarif import WAIVER_RULE
from narness.system import configuration, files
from narness.system.display import printable

SEVERITIES = {"error": "major", "warning": "minor"}
# Lines, times, counts and addresses, which change while the problem stays.
NUMBER = re.compile(r"\b(0x[0-9a-f]+|\d+)")


class Issue(NamedTuple):
    path: str
    line: int
    column: int
    check: str
    severity: str
    why: str
    fix: str = ""


def render(report: Report) -> str:
    seen: Counter[tuple[str, ...]] = Counter()
    entries = []
    for issue in sorted(_issues(report)):
        # GitLab shows one entry for each fingerprint, so findings that are alike are numbered.
        kind = (issue.path, issue.check, NUMBER.sub("", issue.why.partition("\n")[0]))
        seen[kind] += 1
        entries.append(
            {
                "description": printable(issue.why + (issue.fix and f"\nfix: {issue.fix}")),
                "check_name": printable(issue.check),
                "fingerprint": files.digest(json.dumps([*kind, seen[kind]])),
                "severity": issue.severity,
                "location": {"path": printable(issue.path), "lines": {"begin": max(issue.line, 1)}},
            }
        )
    return json.dumps(entries, indent=2) + "\n"


def _issues(report: Report) -> Iterator[Issue]:
    for result, found in wording.errors_first(report):
        check = f"{result.checkpoint}/{found.rule}"
        yield Issue(
            found.path, found.line, found.column, check, SEVERITIES[found.severity], found.why, found.fix
        )
    # The format has no place for a failure of the run, and an empty list would read as clean.
    for result in report.results:
        if result.status == "error":
            why = f"{wording.label(result)} could not check: {wording.reason(result)}"
            yield Issue(configuration.OWN_FILE, 1, 1, f"{result.checkpoint}/could-not-check", "blocker", why)
    for gap in report.unchecked:
        severity = "major" if report.strict else "minor"
        yield Issue(gap.path, 1, 1, f"{gap.checkpoint}/{UNCHECKED}", severity, gap.reason)
    for waiver in report.waivers:
        yield Issue(waiver.path, waiver.line, 1, WAIVER_RULE, "info", wording.waived(waiver))
