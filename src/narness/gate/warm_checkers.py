"""The checkers that a warm process keeps from one run of the gate to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from narness.gate import variables
from narness.model.job import Job
from narness.model.project import Project
from narness.system import files
from narness.system.child import Child
from narness.system.folder_keys import FolderKeys, Folders

W = TypeVar("W")

MOST_CHECKERS = 6
MOST_FAILURES = 3  # in a row, after which a checker is not started again until its inputs change


class Declined(BaseException):
    """This run is better made by its caller. Not an Exception, so that nothing reports it as an error."""


@dataclass
class Kept:
    inputs: str
    checker: Any = None
    children: list[Child] = field(default_factory=list)
    failures: int = 0
    trouble: str | None = None  # why there is no checker

    @property
    def why_cold(self) -> str | None:
        """A checker that is kept, and still left the last call to the command, says why in `why_cold`."""
        if self.checker is None:
            return self.trouble or "it has not started"
        if not all(child.is_alive for child in list(self.children)):
            return "it has ended, and the next call starts it afresh"
        return getattr(self.checker, "why_cold", None)

    def close(self) -> None:
        self.checker = None
        while self.children:
            self.children.pop().close()


class WarmCheckers:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], Kept] = {}  # the least recently used first
        self.folder_keys = FolderKeys()

    def lend(self, job: Job[Project], start: Callable[[], W], key: object) -> W | None:
        project = job.project
        packages = Folders.of(
            project.installed_packages(),
            job.tree.by_products._replace(names=frozenset(project.by_products)),
            job.tree.checkouts,
        )
        if (installed := self.folder_keys.of(packages)) is None:
            self._kept.pop(_name(job), Kept("")).close()
            self._kept[_name(job)] = Kept("", trouble="the installed packages have too many files to watch")
            return None
        program = job.program and (job.program, files.stamp(job.program))
        inputs = files.digest(key, program, project.fingerprint(), installed, variables.relevant(project))
        kept = self._kept.pop(_name(job), None) or Kept(inputs)
        if kept.inputs != inputs or not all(child.is_alive for child in kept.children):
            kept.close()
            kept.inputs, kept.failures, kept.trouble = inputs, 0, None
        self._kept[_name(job)] = kept
        for child in kept.children:
            child.supervisor = job.supervisor
        if kept.checker is None and kept.failures < MOST_FAILURES:
            kept.checker = start()
        checker: W | None = kept.checker
        return checker

    def keep_child(self, job: Job[Project], child: Child) -> None:
        self._kept[_name(job)].children.append(child)

    def record_outcome(self, job: Job[Project], failure: Exception | None = None) -> None:
        if kept := self._kept.get(_name(job)):
            if failure:
                kept.trouble = str(failure) or type(failure).__name__
                kept.failures += 1
                kept.close()
            elif kept.checker is not None:
                kept.failures = 0

    def trim(self) -> None:
        for name in list(self._kept)[:-MOST_CHECKERS]:
            self._kept.pop(name).close()

    def status(self) -> dict[str, Any]:
        """The checkers that answer, and those whose command is run in their place."""
        every = [(*name, kept.why_cold) for name, kept in list(self._kept.items())]
        return {
            "checkers": [name for _, name, why in every if not why],
            "cold": [{"checker": name, "project": folder, "why": why} for folder, name, why in every if why],
        }

    def close(self) -> None:
        for kept in list(self._kept.values()):
            kept.close()


current: WarmCheckers | None = None  # None in an ordinary process


def install() -> WarmCheckers:
    global current
    current = WarmCheckers()
    return current


def _name(job: Job[Project]) -> tuple[str, str]:
    return str(job.project.folder), job.name
