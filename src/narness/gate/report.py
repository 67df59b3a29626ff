"""What a run of the gate found."""

from dataclasses import dataclass, field
from typing import Literal

from narness.model.config import Form
from narness.model.finding import Finding

Status = Literal["passed", "failed", "error", "skipped"]


@dataclass(frozen=True)
class Waiver:
    rule: str
    path: str
    line: int  # where the waiver itself stands
    reason: str


@dataclass(frozen=True)
class Result:
    """One check's answer for one project."""

    checkpoint: str
    form: Form
    language: str | None
    project: str
    tool: str | None
    status: Status
    reason: str | None = None  # why it was skipped or could not check; otherwise any note
    seconds: float = 0
    cached: bool = False
    existing: int = 0
    waived: int = 0
    findings: tuple[Finding, ...] = ()  # the new ones


@dataclass(frozen=True)
class Report:
    base: str | None
    results: tuple[Result, ...] = ()
    waivers: tuple[Waiver, ...] = ()  # those that the change adds
    fixed: tuple[str, ...] = ()  # the files that were formatted
    notes: tuple[str, ...] = ()
    seconds: float = field(default=0, compare=False)

    @property
    def verdict(self) -> Literal["pass", "fail", "error"]:
        statuses = {result.status for result in self.results}
        return "fail" if "failed" in statuses else "error" if "error" in statuses else "pass"
