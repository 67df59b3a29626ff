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
            return None
        program = job.program and (job.program, files.stamp(job.program))
        inputs = files.digest(key, program, project.fingerprint(), installed, variables.relevant(project))
        kept = self._kept.pop(_name(job), None) or Kept(inputs)
        if kept.inputs != inputs or not all(child.is_alive for child in kept.children):
            kept.close()
            kept.inputs, kept.failures = inputs, 0
        self._kept[_name(job)] = kept
        for child in kept.children:
            child.supervisor = job.supervisor
        if kept.checker is None and kept.failures < MOST_FAILURES:
            kept.checker = start()
        checker: W | None = kept.checker
        return checker

    def keep_child(self, job: Job[Project], child: Child) -> None:
        self._kept[_name(job)].children.append(child)

    def settle(self, job: Job[Project], *, failed: bool) -> None:
        if kept := self._kept.get(_name(job)):
            if failed:
                kept.failures += 1
                kept.close()
            elif kept.checker is not None:
                kept.failures = 0

    def trim(self) -> None:
        for name in list(self._kept)[:-MOST_CHECKERS]:
            self._kept.pop(name).close()

    def names(self) -> list[str]:
        return [name for (_, name), kept in list(self._kept.items()) if kept.checker is not None]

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
