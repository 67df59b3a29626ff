from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from narness.system.process import Supervisor

PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Diagnosis:
    """One thing that doctor looked at. A warning or a problem always has a fix."""

    status: Literal["ok", "note", "warning", "problem"]
    where: str
    rule: str
    why: str
    fix: str | None = None
    version: str | None = None
    project: str | None = None  # the root of the project that `where` ends with


Probe = Callable[[], Iterable[Diagnosis]]
"""Work that may run beside any other."""


def time_limit(parent: Supervisor) -> Supervisor:
    """The time that a program gets to answer, from now."""
    supervisor = Supervisor(PATIENCE_SECONDS, parent)
    supervisor.start()
    return supervisor
