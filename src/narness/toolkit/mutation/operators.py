"""A language's mutations as data. Each rule is an ast-grep rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from narness.toolkit.discipline.expressions import Rule


class Advice(StrEnum):
    """What a test should add to notice a mutant."""

    BOUNDARY = "a case exactly at this boundary, and assert on its outcome"
    BOTH_SIDES = "a case on each side of this condition, and assert that their outcomes differ"
    EACH_PART = "a case in which only one side of this holds, and assert on its outcome"
    VALUE = "an assertion on the exact value that comes of this"
    EFFECT = "an assertion on what this statement does"
    RESULT = "an assertion that compares the result with the exact value that you expect"


@dataclass(frozen=True)
class Operator:
    rule: Rule
    """Finds the node."""
    becomes: str | Mapping[str, str]
    """The node's new text, with `$X` for the old. Or a table that replaces its text or one of its tokens."""
    advice: str
    changes_result: bool = False
    """The node is what a function returns, and becomes another value of the same type."""
    removes: bool = False
    """The node is a statement, and `becomes` does nothing."""
    changes_part: bool = False
    """As `changes_result`, for what may be no part of the result, such as that of an inner function."""
    warns: bool = True
    """If not, it is tried only to decide whether a function's tests prove nothing."""


@dataclass(frozen=True)
class Operators:
    functions: Rule
    """Finds the functions, whose `name` is a field of the node or the one around it.

    An inner one counts as part of the outer.
    """
    mutations: Sequence[Operator]
    """In order of preference, since a line gets one mutant."""
    results: Rule
    """Finds where a function gives a result that it computed, which `return nil` or `return self` is not."""
    calls: Rule
    """Finds calls and macros. Those that log, print, sleep, count or cache get no mutants."""
    branches: Rule
    """Finds the `if` statements. One that only logs gets no mutants."""
    named_values: Rule
    """Finds assignments, fields and keyword arguments. Those of timeouts and messages get no mutants."""
    untouched: Rule
    """Finds what else gets none, such as types, assertions and the text of errors."""
    mocks: str
    """A regex for the code by which a test replaces the function `NAME`."""
