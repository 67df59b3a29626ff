"""The lines that a change took from one place and put in another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from narness.model.change import Edit

VISIBILITY = re.compile(r"^(pub(\(.*?\))?|export( default)?) ")  # which code needs once it is in another file
WORD = re.compile(r"\w")
DISTINCTIVE = 20  # letters and digits, from which a single line is not alike by chance

Place = tuple[str, int]  # a file, and the number of a hunk in it


class Moves:
    """Each removed line accounts for one written line at most, so a copy is new."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        edits = list(edits)
        self._left: Counter[str] = Counter()
        self._origins: dict[tuple[str, ...], set[Place]] = {}  # of each removed line, and each with the next
        for edit in edits:
            old = edit.before.split("\n")
            for index, hunk in enumerate(edit.hunks if edit.old_path else ()):
                lines = [line for _, line in _code(old, hunk.old)]
                self._left.update(lines)
                for key in (*zip(lines), *pairwise(lines)):
                    self._origins.setdefault(key, set()).add((edit.path, index))
        self._lines = {edit.path: set(self._moved_into(edit)) for edit in edits if self._left}

    def into(self, path: str) -> set[int]:
        return self._lines.get(path, set())

    def _moved_into(self, edit: Edit) -> Iterator[int]:
        new = edit.after.split("\n")
        for index, hunk in enumerate(edit.hunks):
            for run in self._runs(_code(new, hunk.new), (edit.path, index)):
                worded = [letters for _, line in run if (letters := len(WORD.findall(line)))]
                if len(worded) > 1 or sum(worded) >= DISTINCTIVE:
                    self._left.subtract(line for _, line in run)
                    yield from (number for number, _ in run)

    def _runs(self, lines: Iterable[tuple[int, str]], here: Place) -> Iterator[list[tuple[int, str]]]:
        """Lines that stood together elsewhere. What a hunk removes and writes again was edited in place."""

        def stood_elsewhere(*key: str) -> bool:
            return any(place != here for place in self._origins.get(key, ()))

        run: list[tuple[int, str]] = []
        for number, line in lines:
            if run and not (self._left[line] > 0 and stood_elsewhere(run[-1][1], line)):
                yield run
                run = []
            if self._left[line] > 0 and stood_elsewhere(line):
                run.append((number, line))
        yield run


def _code(lines: list[str], numbers: range) -> Iterator[tuple[int, str]]:
    for number in numbers:
        if line := VISIBILITY.sub("", lines[number - 1].strip()):
            yield number, line
