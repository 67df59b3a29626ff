from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from narness.model.tree import Tree
from narness.system import diff


@dataclass(frozen=True)
class Edit:
    """What a change did to one file."""

    path: str
    old_path: str | None  # None for a new file; another path for a renamed one
    deleted: bool
    tree: Tree
    read_old: Callable[[], bytes]
    incoming: tuple["Edit", ...] = ()  # in a merge: the same file against each other parent

    @cached_property
    def before(self) -> str:
        return "" if self.old_path is None else self.tree.decode(self.path, self.read_old())

    @cached_property
    def after(self) -> str:
        return "" if self.deleted else self.tree.decode(self.path, self.tree.read(self.path))

    @cached_property
    def hunks(self) -> list[diff.Hunk]:
        return diff.hunks(self.before, self.after)

    @cached_property
    def lines(self) -> frozenset[int]:
        """The lines that the change wrote. A line that a merge brought in is not one."""
        written = frozenset(line for hunk in self.hunks for line in hunk.new)
        return written.intersection(*(other.lines for other in self.incoming))


Change = Mapping[str, Edit]
"""Edits by path. A renamed file is one edit, under its new path."""
