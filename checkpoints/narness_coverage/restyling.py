"""Telling the lines that a change only restyled from those whose behaviour it altered."""

import re
from collections.abc import Iterator
from itertools import repeat

from narness.api import Edit, Project

COMMENT = re.compile(r"(#|//).*")
MOST_PARSED = 2_000_000  # characters in all; the hunks that are left then count as changed
Span = tuple[range, range]  # lines before and after


def restyled_lines(project: Project, edit: Edit) -> set[int]:
    """The lines of the hunks that could be undone without a difference in what the file does."""
    old, new = edit.before.split("\n"), edit.after.split("\n")
    allowance = repeat(True, 1 + MOST_PARSED // (len(edit.after) + 1))

    def undone(spans: list[Span]) -> str:
        lines = list(new)
        for before, after in reversed(spans):
            lines[_slice(after)] = old[_slice(before)]
        return "\n".join(lines)

    def harmless(spans: list[Span]) -> Iterator[Span]:
        """Halves the list until its parts are harmless, since each question parses the file."""
        if not next(allowance, False):
            return
        if project.behaviour(edit.path, undone(spans)) == behaviour:
            yield from spans
        elif half := len(spans) // 2:
            yield from harmless(spans[:half])
            yield from harmless(spans[half:])

    likely = [(was, now) for was, now in edit.hunks if _words(old[_slice(was)]) == _words(new[_slice(now)])]
    if not likely:
        return set()
    behaviour = project.behaviour(edit.path, edit.after)
    return {line for _, after in harmless(likely) for line in after}


def _slice(lines: range) -> slice:
    return slice(lines.start - 1, lines.stop - 1)


def _words(lines: list[str]) -> list[str]:
    return re.findall(r"\w+", COMMENT.sub("", "\n".join(lines)))
