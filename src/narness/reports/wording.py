"""The phrases that the reports have in common."""

from collections.abc import Iterable, Iterator

from narness.gate.report import Report, Result, Unchecked, Waiver
from narness.model.finding import SYNTAX, Finding
from narness.system.display import some


def label(result: Result) -> str:
    """Tells a result from the others, as in "lint (ruff, python, services/api)"."""
    project = None if result.project == "." else result.project
    details = ", ".join(filter(None, (result.tool, result.language, project)))
    return f"{result.checkpoint} ({details})" if details else result.checkpoint


def reason(result: Result) -> str:
    """Why a result is an error or a skip. Never empty: some readers take no message for no problem."""
    return result.reason or "no reason given"


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}:{finding.column}"


def explanation(finding: Finding) -> str:
    return f"why: {finding.why}\nfix: {finding.fix}"


def waived(waiver: Waiver) -> str:
    status = " (awaits a person's approval)" if waiver.pending else ""
    first = "".join(waiver.hides[:1]).partition("\n")[0]
    more = f" (and {len(waiver.hides) - 1:,} more)" if waiver.hides[1:] else ""
    return f"this change waives {waiver.rule}: {waiver.reason}{status}" + (
        first and f"; it hides {first}{more}"
    )


def gaps(unchecked: Iterable[Unchecked]) -> Iterator[tuple[str, Unchecked]]:
    """One for each reason: its files in words, and the first of them."""
    alike: dict[tuple[str, str], list[Unchecked]] = {}
    for each in unchecked:
        alike.setdefault((each.checkpoint, each.reason), []).append(each)
    for group in alike.values():
        yield some([each.path for each in group]), group[0]


def errors_first(report: Report) -> list[tuple[Result, Finding]]:
    """Each finding with its result, in the order that loses least when a reader cuts the list short.

    Tools word and place one syntax error differently, so a file's come from the first tool only.
    """
    pairs = [(result, finding) for result in report.results for finding in result.findings]
    pairs.sort(key=lambda pair: pair[1].severity != "error")
    speaker: dict[str, Result] = {}
    return [
        (result, finding)
        for result, finding in pairs
        if finding.rule != SYNTAX or speaker.setdefault(finding.path, result) is result
    ]
