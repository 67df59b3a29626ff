"""Telling a change's findings from those that its base has too."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

from narness.model.change import Change, Edit
from narness.model.finding import Finding
from narness.model.tree import Tree
from narness.system.errors import Error

NUMBER = re.compile(r"\b\d+\b")  # messages quote line numbers and lengths
WORD = re.compile(r"\w+")
CONTEXT_WORDS = 4


class Version:
    """One file, on one side of the change."""

    def __init__(self, path: str, tree: Tree, edit: Edit | None, *, old: bool) -> None:
        self.path = path  # the new one, on both sides
        self.tree = tree
        self.edit = edit
        self.old = old

    @cached_property
    def lines(self) -> list[str]:
        with suppress(Error):
            return (self.edit.before if self.edit and self.old else self.tree.text(self.path)).split("\n")
        return []

    @cached_property
    def _spans(self) -> list[tuple[range, range]]:
        with suppress(Error):
            return [
                hunk if self.old else (hunk.new, hunk.old) for hunk in (self.edit.hunks if self.edit else [])
            ]
        return []

    def place(self, line: int) -> tuple[int, int | None]:
        """The same on both sides: how many hunks start before the line, and its distance from the last one.

        A line inside a hunk has no distance.
        """
        passed = bisect_right(self._spans, line, key=lambda span: span[0].start)
        last = self._spans[passed - 1][0] if passed else range(0)
        return passed, None if line in last else line - last.stop


@dataclass(frozen=True)
class Sighting:
    finding: Finding
    version: Version

    @cached_property
    def message(self) -> str:
        return NUMBER.sub("#", self._renamed(self.finding.why))

    @cached_property
    def place(self) -> tuple[int, int | None]:
        return self.version.place(self.finding.line)

    @property
    def edited(self) -> bool:
        return self.place[1] is None

    @property
    def identity(self) -> str:
        return self._renamed(self.finding.identity or "")

    @cached_property
    def code(self) -> str:
        line = self.finding.line
        return "".join("".join(self.version.lines[line - 1 : line]).split())

    @cached_property
    def context(self) -> tuple[str, ...]:
        """The words from its position on, wherever a formatter has broken the lines."""
        first, *rest = self.version.lines[self.finding.line - 1 : self.finding.line + 8] or [""]
        return tuple(WORD.findall("\n".join([first[self.finding.column - 1 :], *rest]))[:CONTEXT_WORDS])

    def _renamed(self, text: str) -> str:
        return text.replace(self.finding.path, self.version.path)


# From the surest evidence to the least. Each gives a key that two sightings of one finding share, or None.
EVIDENCE: tuple[Callable[[Sighting], Hashable], ...] = (
    lambda seen: None if seen.edited else (seen.version.path, seen.place, seen.finding.column, seen.message),
    lambda seen: (seen.version.path, seen.place, seen.code, seen.message),  # indented or respaced
    lambda seen: (seen.version.path, seen.code, seen.message) if seen.edited else None,  # moved
    lambda seen: (seen.version.path, seen.context, seen.message) if seen.version.edit else None,  # rewrapped
    lambda seen: (seen.version.path, seen.place, seen.message),  # its line was edited
    lambda seen: (seen.code, seen.message) if seen.edited else None,  # moved to another file
    lambda seen: None if seen.edited else (seen.version.path, seen.place, seen.finding.column),  # reworded
)


def unmatched(findings: Sequence[Finding], at_base: Sequence[Finding], edits: Change, tree: Tree) -> set[int]:
    """The indexes of the new findings. Each finding of the base excuses one at most, so a copy is new."""
    new_paths = {edit.old_path: path for path, edit in edits.items()}

    @cache
    def version(path: str, old: bool) -> Version:
        path = new_paths.get(path, path) if old else path
        return Version(path, tree, edits.get(path), old=old)

    news = {index: Sighting(each, version(each.path, False)) for index, each in enumerate(findings)}
    olds = {index: Sighting(each, version(each.path, True)) for index, each in enumerate(at_base)}
    for evidence in EVIDENCE:
        if not news:
            break
        candidates = defaultdict(list)
        for index, seen in olds.items():
            if key := _key(seen, evidence):
                candidates[key].append(index)
        for index, seen in list(news.items()):
            if matches := candidates.get(_key(seen, evidence)):
                del news[index], olds[matches.pop()]
    return set(news)


def _key(seen: Sighting, evidence: Callable[[Sighting], Hashable]) -> Hashable:
    finding = seen.finding
    key = evidence(seen) if finding.identity is None else (seen.version.path, seen.identity)
    return key and (finding.rule, finding.severity, key)
