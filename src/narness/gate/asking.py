"""Putting a check's question to one tree."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from narness.model.check import AnyCheck
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.model.tree import Tree


@dataclass(frozen=True)
class Answer:
    """What a check said of one tree, before any comparison."""

    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    reads: Mapping[str, Sequence[int]] = field(default_factory=dict)  # as given to `Job.record_reads`


def ask(check: AnyCheck, job: Job[Project]) -> Answer:
    job.leash.start()
    try:
        found = [_as_at_home(finding, job.tree) for finding in check.run(job)]
    finally:
        job.leash.deadline = math.inf
    ordered = sorted(found, key=lambda each: (each.path, each.line, each.column, each.rule, each.why))
    return Answer(tuple(ordered), tuple(job.notes))


def at_home(text: str, tree: Tree) -> str:
    """A snapshot's place is of no use to the reader, and would make one message look like two."""
    text = text.replace(str(tree.root), str(tree.home))
    return text.replace(f"{tree.root.parent}/", f"{tree.home.parent}/") if tree.is_snapshot else text


def _as_at_home(finding: Finding, tree: Tree) -> Finding:
    return replace(finding, why=at_home(finding.why, tree), fix=at_home(finding.fix, tree))
