"""Serving jobs from warm checkers, and asking again without one that fails."""

from collections.abc import Callable
from typing import TypeVar

from narness.gate import warm_checkers
from narness.gate.asking import Answer, ask
from narness.model.check import AnyCheck
from narness.model.job import Job
from narness.model.project import Project
from narness.system.child import Child
from narness.system.errors import Skip

W = TypeVar("W")


class WarmJobs:
    def __init__(self) -> None:
        self.warmed: set[Job[Project]] = set()  # those that have asked for a warm checker
        self._failed: set[Job[Project]] = set()  # those whose warm checker has failed

    def checker(self, job: Job[Project], start: Callable[[], W], key: object) -> W | None:
        """Only for the fast form: what decides a commit comes from the tool as people run it."""
        if (
            not warm_checkers.current
            or job.tree.is_snapshot
            or job.form != "fast"
            or job in self._failed
            or job.supervisor.cancelled
        ):
            return None
        self.warmed.add(job)
        return warm_checkers.current.lend(job, start, key)

    def keep_child(self, job: Job[Project], child: Child) -> None:
        assert warm_checkers.current and job in self.warmed, "`start` is for use within `warm`"
        warm_checkers.current.keep_child(job, child)

    def ask(self, check: AnyCheck, job: Job[Project]) -> Answer:
        """On any trouble with a warm checker, the question is put again without it."""
        try:
            answer = ask(check, job)
        except Exception as error:
            if isinstance(error, Skip) or not (warm_checkers.current and job in self.warmed):
                raise
            warm_checkers.current.record_outcome(job, error)
            self._failed.add(job)
            job.notes.clear()
            job.gaps.clear()
            return ask(check, job)
        if warm_checkers.current and job in self.warmed:
            warm_checkers.current.record_outcome(job)
        return answer
