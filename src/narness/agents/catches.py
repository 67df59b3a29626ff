"""Counting what the rules' checks catch an agent at, for `narness rules ladder`."""

from pathlib import Path

from narness.gate.report import Report
from narness.reports import text
from narness.rules import folders


def count(root: Path, session: str, report: Report) -> None:
    """A finding counts once, however often the agent is shown it."""
    found = [
        each for result in report.results if result.checkpoint == "invariants" for each in result.findings
    ]
    if not (found and folders.might_hold_rules(str(root))):
        return
    from narness.rules import usage

    usage.count_catches(root, session, {text.name(each): each.rule for each in found})
