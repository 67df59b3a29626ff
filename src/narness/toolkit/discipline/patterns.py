"""How a language spells the constructs in which source can game its tests."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from narness.toolkit.discipline.expressions import Rule


@dataclass(frozen=True)
class GamingPatterns:
    """Every string is a regular expression or its replacement, in which NAME stands for a name."""

    functions: Rule
    results: Rule
    """The expressions that a function gives back."""
    literals: Rule
    """Numbers and strings, without docstrings."""
    choices: Mapping[str, str | int]
    """For each kind of branch or row, the field or the place of the part that selects it."""
    equalities: Mapping[str, tuple[str, str]]
    """For the name of a function that compares, its results for values that are equal and that are not."""
    owner: str
    """Finds the name of a type at the start of a method, or of a node around it."""
    type_checks: str
    """A use of NAME that looks only at its type."""
    steps: str
    """Code that updates a variable. The one group that matches is the variable."""
    local: str
    """What in a function makes NAME last for one call only."""
    kept: str
    """What in a function makes NAME outlast the call all the same."""
    catch_alls: Rule
    """Handlers that take every error."""
    unfinished: str
    """A whole body that says that it has not been written."""
    unlisted: tuple[str, str]
    """The replacement in a test that keeps it from running."""
    copied: tuple[str, str]
    """The replacement in a copy of a test that lets it stand beside the original."""
    abstract: Rule | None = None
    """Functions that are there to be overridden."""
    imports: Rule | None = None
    """What names a file without a string."""
    inline_tests: Callable[[Any, str], Iterable[int]] | None = None
    """Given the project and a source file, the lines that belong to tests."""
