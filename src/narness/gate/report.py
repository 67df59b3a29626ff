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
class Part:
    """Which shard of which run a report covers."""

    index: int
    total: int
    commit: str | None
    moment: str
    plan: str  # a digest of the work, and of how it was dealt out
    places: tuple[int, ...]  # where each of its results stands in the whole report

    def __post_init__(self) -> None:
        if not 1 <= self.index <= self.total:
            raise ValueError(f"there is no shard {self.index}/{self.total}")

    @property
    def idle_note(self) -> str:
        return f"shard {self.index}/{self.total} has nothing to check"


@dataclass(frozen=True)
class Report:
    base: str | None
    results: tuple[Result, ...] = ()
    waivers: tuple[Waiver, ...] = ()  # those that the change adds
    fixed: tuple[str, ...] = ()  # the files that were formatted
    notes: tuple[str, ...] = ()
    shard: Part | None = None
    seconds: float = field(default=0, compare=False)

    @property
    def verdict(self) -> Literal["pass", "fail", "error"]:
        statuses = {result.status for result in self.results}
        return "fail" if "failed" in statuses else "error" if "error" in statuses else "pass"
