"""A report as the separate things that a person should know of, each in one line."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from narness.gate.report import Report, Result
from narness.model.finding import GATE_WEAKENED, Finding
from narness.reports import wording

Kind = Literal["red", "error", "pending", "waived", "loosened", "warned", "unchecked"]

# Advice on what else to test. The other warnings of test discipline say that something was given up.
ADVICE = ("untested-source", "change-unproven")
# Of these, only a warning about what the change itself brought in is told, such as a token in a test.
STATIC = ("compile", "lint", "invariants")
LINE_NUMBER = re.compile(r"(?<=\w):\d+")


class Item(NamedTuple):
    kind: Kind
    path: str
    line: int  # 0 for a whole file
    rule: str
    text: str
    fix: str = ""
    minor: bool = False

    @property
    def key(self) -> str:
        """The same while lines shift."""
        return f"{self.kind} {self.path} {self.rule} {LINE_NUMBER.sub('', self.text)}"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def of(report: Report) -> Iterator[Item]:
    for result, finding in wording.errors_first(report):
        if kind := _kind(result, finding):
            why = " ".join(finding.why.split())
            yield Item(
                kind,
                finding.path,
                finding.line,
                finding.rule,
                why,
                finding.fix,
                finding.minor or finding.advisory,
            )
    for result in report.results:
        if result.status == "error":
            yield Item(
                "error", result.project, 0, result.checkpoint, " ".join(wording.reason(result).split())
            )
    for waiver in report.waivers:
        yield Item(
            "pending" if waiver.pending else "waived",
            waiver.path,
            waiver.line,
            waiver.rule,
            wording.waived(waiver),
        )
    for gap in report.unchecked:
        yield Item("unchecked", gap.path, 0, gap.checkpoint, gap.reason)


def to_notice(report: Report) -> list[Item]:
    """What a passing gate would otherwise keep from the person."""
    return [each for each in of(report) if each.kind not in ("red", "error") and not each.minor]


def _kind(result: Result, finding: Finding) -> Kind | None:
    if finding.severity == "error":
        return "red"
    if result.checkpoint in STATIC and finding.about == "change":
        return "warned"
    if result.checkpoint != "test-discipline" or finding.rule in ADVICE:
        return None
    return "loosened" if finding.rule == GATE_WEAKENED else "warned"
