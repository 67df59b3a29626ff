"""A language's tests: how they are read, found and replayed."""

from __future__ import annotations

import re
from collections.abc import Collection, Container
from typing import TYPE_CHECKING, Generic, Literal

from narness.model.change import Change, Edit
from narness.model.check import P
from narness.model.project import Selection
from narness.system.globs import matches
from narness.toolkit.discipline.finder import TestFinder
from narness.toolkit.discipline.model import Reader

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from narness.toolkit.discipline.patterns import GamingPatterns
    from narness.toolkit.mutation.mutator import Mutator

Side = Literal["tests", "source", "both"]

SNAPSHOTS = ("__snapshots__/", "*.snap", "*.ambr", "*.golden", "*.approved.*")


class Dialect(Generic[P]):
    """What test discipline needs to know of a language."""

    reader: Reader[P]
    finder: type[TestFinder[P]] | None = None
    reaches_out: re.Pattern[str] | None = None
    """What in new tests may affect the old ones, such as a mock or a hook. None: anything may."""

    def mutator(self) -> Mutator[P] | None:
        """None for a language without mutation."""
        return None

    def gaming(self) -> GamingPatterns | None:
        """None for a language whose source is not searched for ways to game its tests."""
        return None

    def side(self, project: P, edit: Edit, path: str) -> Side:
        """What one of an edit's paths holds. Helpers, data and the runner's settings count as tests."""
        return "tests" if project.is_test(path) or matches(SNAPSHOTS, path) else "source"

    def splice(self, project: P, path: str, source: str, tests: str) -> str:
        """For a file that holds both: the source of one version with the tests of another."""
        raise NotImplementedError

    def without_types(self, project: P, path: str, text: str) -> str:
        """A source file without what only a type checker reads, which no test is asked to prove."""
        return text

    def is_prebuilt(self, project: P, path: str) -> bool:
        """Whether the tests may meet this file only through a build, which a copy of the base cannot undo."""
        return False

    def select(self, project: P, paths: Collection[str]) -> Selection:
        """The tests in these files."""
        raise NotImplementedError

    def affected(self, project: P, paths: Collection[str], change: Change) -> Selection:
        """The tests that the change to these files of the tests can affect."""
        return project.affected_tests(paths, change)

    def defined_by(self, node: SgNode, *, is_new_file: bool) -> Collection[str] | None:
        """The names that a node binds, which was added to a file of tests. None if loading it may do more."""
        return None

    def is_local(self, name: str, code: str) -> bool:
        """Whether a name that some code assigns to is declared in that code."""
        return False

    def is_assertion(self, message: str) -> bool:
        """Whether a failure is an unmet expectation, and not a crash."""
        raise NotImplementedError

    def is_misfit(self, message: str, vanished: Container[str]) -> bool:
        """Whether a failure would be a compile error in a stricter language: a lost name, a new signature."""
        return False

    def mutes(self, line: str) -> bool:
        """Whether a line of the tests' support makes the runner report success over failed tests."""
        return False

    def rigs(self, line: str, names: Container[str]) -> bool:
        """Whether a line of the tests' support rewrites outcomes, or replaces one of these functions."""
        return False
