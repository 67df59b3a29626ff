"""What a language tells the record about its source files.

A *use* is text. `path` is a whole file, `path::name` is a function's body, and `path::name#3` is its fourth
statement. The code outside functions has the empty name.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from narness.model.project import Project, Selection

ANYTHING = "?"  # the use of a test that cannot be followed, such as one that starts a process


@dataclass(frozen=True)
class Function:
    digest: str
    """Equal for two versions of the body that do the same."""
    lines: Collection[int]
    statements: Sequence[Collection[int]] = ()
    """The lines of each. The first runs whenever the function does."""


@dataclass(frozen=True)
class Outline:
    functions: Mapping[str, Function]
    """The one with the empty name stands for all that importing the file runs, but for `declared`."""
    declared: Mapping[str, str] = field(default_factory=dict)
    """Digests of the declarations that do nothing but bind a name, so that one can be added harmlessly."""


class Outliner:
    by_file = False
    """Each test file runs whole and loads the source afresh. It uses `path::` of each file that it loads."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def outline(self, path: str, text: str) -> Outline | None:
        """None if the file cannot be read as functions, so that any change counts for all of it."""
        raise NotImplementedError

    def mentioning(self, names: Collection[str]) -> Iterable[str]:
        """The functions that read one of these names, and the files that do so elsewhere, as uses."""
        return ()

    def noticing(self, path: str, added: Collection[str]) -> Iterable[str]:
        """The same for code that could notice that a file has gained these names."""
        return self.mentioning(added)

    def affected(self, path: str) -> Selection:
        """The tests that any change to a file can affect."""
        return self.project.affected_tests([path], None)


def function_of(use: str) -> str:
    """Without the statement."""
    function, _, statement = use.rpartition("#")
    return function if statement.isdigit() and "::" in function else use


def file_of(use: str) -> str:
    return use.rpartition("::")[0] or use


def in_words(use: str) -> str:
    path, _, name = use.rpartition("::")
    return f"`{name}` in {path}" if path and name else file_of(use)
