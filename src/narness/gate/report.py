"""What a run of the gate found."""

from collections.abc import Mapping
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
    hides: tuple[str, ...] = ()  # the findings that it waives, in words
    pending: bool = False  # its rule is protected, and no person has accepted it


@dataclass(frozen=True, order=True)
class Unchecked:
    """A file of code that no check read, or a project whose tests did not run."""

    path: str
    checkpoint: str
    reason: str  # with how to get it checked


@dataclass(frozen=True)
class Details:
    """What the gate knows of a result, and its JSON does not show."""

    unavailable: bool = False  # it was skipped for want of a tool
    gaps: Mapping[str, str] = field(default_factory=dict)  # as given to `Job.pass_over`
    read: tuple[str, ...] = ()  # the files that it answers for
    tests: tuple[str, ...] = ()  # the files whose tests it ran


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
    details: Details = field(default=Details(), compare=False)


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
    unchecked: tuple[Unchecked, ...] = ()
    strict: bool = False  # then `unchecked` is an error

    @property
    def verdict(self) -> Literal["pass", "fail", "error"]:
        statuses = {result.status for result in self.results}
        if "failed" in statuses:
            return "fail"
        return "error" if "error" in statuses or (self.strict and self.unchecked) else "pass"
