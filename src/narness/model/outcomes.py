"""What comes of running tests."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, Protocol, TypeVar

from narness.model.project import Project, Selection
from narness.system.process import Environment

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
    # Lines of functions whose results can reach tests that do not run them: by an import, or by a cache.
    early_lines: Lines | None = None
    stored_lines: Lines | None = None
    may_run_more: bool = False  # than `lines`, as in a subprocess


@dataclass(frozen=True)
class Instrument:
    """What a Meter or a Mutator adds to the command that runs the tests."""

    args: tuple[str, ...] = ()
    env: Environment = field(default_factory=dict)


class TrialRun(Protocol):
    def __call__(
        self, selected: Selection, instrument: Instrument = ..., seconds: float = ..., /
    ) -> Sequence[TestCase]: ...


@dataclass(frozen=True)
class Trial(Generic[P]):
    """A project in an altered copy of the tree."""

    project: P
    run: TrialRun
    """Runs tests there as the project's Runner does. Past `seconds`, or its own timeout, it raises Error."""
