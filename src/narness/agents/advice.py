"""Warnings that an agent hears once as it stops, such as lines or a mutant that its tests missed."""

from dataclasses import replace

from narness.gate.report import Report
from narness.model.finding import Finding
from narness.reports import wording
from narness.system.display import printable

MOST_IN_A_TURN = 5
LEAD = (
    "narness: the gate passed, but the tests would not notice a mistake in these places. Add the tests "
    "that are worth it, or stop again: you will not hear of these twice.\n"
)


def unheard(report: Report, heard: list[str], room: int) -> list[Finding]:
    """At most `room`. `heard` gains their keys."""
    found = (each for result in report.results for each in result.findings if each.advisory)
    news = [each for each in found if _key(each) not in heard][: max(room, 0)]
    heard += map(_key, news)
    return news


def only(report: Report, advice: list[Finding]) -> Report:
    """The report without any other advice."""
    results = (
        replace(
            result, findings=tuple(each for each in result.findings if not each.advisory or each in advice)
        )
        for result in report.results
    )
    return replace(report, results=tuple(results))


def told(advice: list[Finding]) -> str:
    lines = [f"{each.path}:{each.line} {each.rule}\n{wording.explanation(each)}\n" for each in advice]
    return printable(LEAD + "".join(lines)) if advice else ""


def _key(finding: Finding) -> str:
    return f"{finding.path} {finding.rule} {finding.identity or finding.why}"
