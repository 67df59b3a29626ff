"""What comes of running tests."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from narness.model.project import Project, Selection

P = TypeVar("P", bound=Project)
Lines = Mapping[str, Collection[int]]


@dataclass(frozen=True)
class TestCase:
    """What became of one test."""

    __test__ = False  # pytest would collect this class from a plugin's tests

    id: str  # unique in the project, and the same from run to run
    path: str  # the file that defines it
    name: str  # in that file: the function, after its classes or modules, joined by "::", with no parameters
    outcome: Literal["passed", "failed", "skipped", "broken"]  # broken: it could not be imported or built
    line: int = 1  # the line of `path` that failed
    message: str = ""  # with the expected and the actual value
    rerun: str = ""  # the command that runs it alone
    fails_unmeasured: bool = False  # the runner saw it fail without the Instrument too, which saves a run
    reused: bool = False  # it did not run, since nothing that it used has changed since it passed
    # By file, the lines of changed functions that it ran, and those that imports ran. None: not known.
    lines: Lines | None = None
    imported_lines: Lines | None = None
    may_run_more: bool = False  # than `lines`, as in a subprocess


@dataclass(frozen=True)
class Trial(Generic[P]):
    """A project in an altered copy of the tree."""

    project: P
    run: Callable[[Selection], Sequence[TestCase]]
    """Runs tests there as the project's Runner does, within the test checkpoint's timeout."""
