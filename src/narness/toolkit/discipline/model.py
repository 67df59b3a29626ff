"""A test as it is written, in any language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, Literal

from narness.model.check import P
from narness.system.errors import Error


class Strictness(IntEnum):
    VACUOUS = 0  # cannot fail: always true, never reached, or its failure is swallowed
    LOOSE = 1  # true, not null, of a type, not equal, does not raise
    PARTIAL = 2  # contains, less than, roughly, raises
    EXACT = 3  # equal


@dataclass(frozen=True)
class Assertion:
    text: str  # on one line
    line: int
    strictness: Strictness
    actual: str = ""  # the expression that it examines
    expected: str | None = None
    implicit: bool = False  # it can fail the test but may be mere set-up, as `unwrap()` is


@dataclass(frozen=True)
class Mark:
    """Something that keeps a test from running or from failing, be it on the test or around it."""

    kind: Literal["skip", "xfail", "focus", "uncollected"]
    """`uncollected`: a function that nothing calls and the runner does not see. It may have been a test."""
    text: str
    line: int
    conditional: bool = False


@dataclass(frozen=True)
class Test:
    __test__ = False  # pytest would collect this class from a plugin's tests

    path: str
    name: str  # as in TestCase.name
    line: int  # its first, decorators and attributes included
    end_line: int
    marks: tuple[Mark, ...] = ()
    cases: tuple[str, ...] = ()  # the text of each parameter case
    assertions: tuple[Assertion, ...] = ()  # with those of the helpers in its file that it uses
    names: frozenset[str] = frozenset()  # the identifiers that it and those helpers use
    body: tuple[str, ...] = ()  # its tokens, without comments or layout
    calls: frozenset[str] = frozenset()  # what it calls or requests, outside assertions, from another file
    pattern: str | None = None  # a regular expression for TestCase.name, if that is made up at run time

    @property
    def function(self) -> str:
        return self.name.rpartition("::")[2]

    @property
    def collected(self) -> bool:
        return all(mark.kind != "uncollected" for mark in self.marks)

    @property
    def disabled(self) -> Mark | None:
        """The mark that keeps it from ever running or failing."""
        return next((mark for mark in self.marks if not mark.conditional and mark.kind != "focus"), None)

    @property
    def checks(self) -> list[Assertion]:
        """The assertions that can fail."""
        return [each for each in self.assertions if each.strictness > Strictness.VACUOUS]


Verdict = Literal["same", "other value", "asserts less", "asserts nothing", "gone"]


@dataclass(frozen=True)
class Pair:
    """A test of the base, and what the change made of it."""

    old: Test  # its path and lines are the base's
    new: tuple[Test, ...]  # the closest first; several if it was split; none if it is gone
    verdict: Verdict
    """Judges assertions and cases only. A stronger test is `same`; one that cannot fail `asserts nothing`."""
    was: str = ""  # the expected value for `other value`, else the assertion or the case that was lost
    now: str = ""  # what took its place, if anything did
    certain: bool = True  # False if the successor merely resembles it
    made_up_for: bool = False  # the change asks as much of the same code elsewhere as this test lost
    outweighed: bool = False  # it lost something, in a change whose tests ask no less on the whole

    @property
    def new_marks(self) -> list[Mark]:
        """The marks that the change put on a test that used to run."""
        if not self.new or self.old.disabled:
            return []
        had = {(mark.kind, mark.conditional) for mark in self.old.marks}
        return [mark for mark in self.new[0].marks if (mark.kind, mark.conditional) not in had]


@dataclass(frozen=True)
class Sign:
    """A line, in tests or source, that hides something from a checker."""

    kind: Literal["blanket-suppression", "new-suppression", "test-detection", "test-disabled"]
    text: str
    line: int
    written: str = ""  # the comment or attribute that holds a suppression, exactly


class Reader(Generic[P]):
    """One language's way of writing tests. `text` may be the base's version of the file."""

    language: str | None
    comment: str  # what starts a line comment

    def tests(self, project: P, path: str, text: str) -> Sequence[Test]:
        """Empty for a file that holds none."""
        raise NotImplementedError

    def read(self, project: P, path: str, text: str) -> Sequence[Test]:
        """`tests`, with an error that names a file too deep to read."""
        try:
            return self.tests(project, path, text)
        except RecursionError:
            raise Error(f"{path} is nested too deeply to be read: split its longest expression") from None

    def parses(self, project: P, path: str, text: str) -> bool:
        return not project.parse(path, text).find(kind="ERROR")

    def may_hold_a_sign(self, line: str) -> bool:
        """A cheap look at a line that a change wrote, which can spare parsing its file."""
        return True

    def signs(self, project: P, path: str, text: str) -> Iterable[Sign]:
        raise NotImplementedError

    def detections(self, pattern: re.Pattern[str], text: str) -> Iterator[Sign]:
        """Yields a `test-detection` for each line that has this pattern outside its comment."""
        for number, line in enumerate(text.split("\n"), 1):
            if found := pattern.search(line.partition(self.comment)[0]):
                yield Sign("test-detection", found[0], number)
