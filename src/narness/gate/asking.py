"""Putting a check's question to one tree."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from narness.model.check import AnyCheck
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.model.tree import Tree
from narness.system.credentials import without_credentials


@dataclass(frozen=True)
class Answer:
    """What a check said of one tree, before any comparison."""

    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    gaps: Mapping[str, str] = field(default_factory=dict)
    read: tuple[str, ...] = ()  # the files that it answers for
    tests: tuple[str, ...] = ()  # the files whose tests ran
    reads: Mapping[str, Sequence[int]] = field(default_factory=dict)  # as given to `Job.record_reads`

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        findings = [Finding(**{**each, "silenced": tuple(each["silenced"])}) for each in data["findings"]]
        notes, read, tests = (tuple(data[name]) for name in ("notes", "read", "tests"))
        return cls(tuple(findings), notes, data["gaps"], read, tests, data["reads"])


def ask(check: AnyCheck, job: Job[Project]) -> Answer:
    job.supervisor.start()
    try:
        found = [
            replace(each, why=sanitized(each.why, job.tree), fix=sanitized(each.fix, job.tree))
            for each in check.run(job)
        ]
    finally:
        job.supervisor.deadline = math.inf
    ordered = sorted(found, key=lambda each: (each.path, each.line, each.column, each.rule, each.why))
    read = sorted(path for path in check.reads(job) if path not in job.gaps)
    return Answer(tuple(ordered), tuple(job.notes), dict(job.gaps), tuple(read))


def sanitized(text: str, tree: Tree) -> str:
    """A tool's text without keys or tokens, and with the work tree's paths in place of a snapshot's.

    With a snapshot's path in it, a message would not match the same message from another version.
    """
    text = without_credentials(text).replace(str(tree.root), str(tree.home))
    return text.replace(f"{tree.root.parent}/", f"{tree.home.parent}/") if tree.is_snapshot else text
