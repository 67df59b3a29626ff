"""Telling uncovered lines that a change only amended from the uncovered code that it added.

The base's tests are not run for this: that would double the wait, and the measurement shows enough.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from narness.api import Edit, Lines

ALIKE = 0.6  # the share of their characters that two versions of a statement have in common
MOST_PAIRS = 10_000  # in one hunk; beyond that it is a rewrite


def uncovered_before(edit: Edit, measured: Lines) -> set[int]:
    """The missed lines that each stand for an earlier line, which the tests did not reach either."""
    old, new = edit.before.split("\n"), edit.after.split("\n")
    amended: set[int] = set()
    rewritten: list[range] = []
    for was, now in edit.hunks:
        before, after = dict(_statements(old, was)), dict(_statements(new, now))
        if before and after and len(before) * len(after) <= MOST_PAIRS:
            paired = set(_paired(before, after, measured))
            amended.update(line for lines in paired for line in lines)
            if not any(line in measured.covered for line in now):
                rewritten += [lines for lines in after if lines not in paired][: len(before) - len(paired)]
    counted = sorted({*measured.covered, *measured.missed})
    for lines in rewritten:
        # After an old line that no test reaches, whatever stood there was not reached either.
        if _follows_old_miss(edit, measured, counted, lines.start):
            amended.update(lines)
    return set(_not_diverted(edit, measured, counted, amended))


def _statements(text: list[str], lines: range) -> Iterator[tuple[range, str]]:
    """The code in these lines. Those that a formatter may break at a bracket are joined."""
    start, code = lines.start, ""
    for line in lines:
        own = text[line - 1].strip()
        code += "" if own.startswith(("#", "//")) else own
        is_open = code.count("(") + code.count("[") > code.count(")") + code.count("]")
        if not is_open or code.endswith("{") or line == lines[-1]:
            if re.search(r"\w", code):
                yield range(start, line + 1), code
            start, code = line + 1, ""


def _paired(before: Mapping[range, str], after: Mapping[range, str], measured: Lines) -> Iterator[range]:
    """The new statements that resemble an old one. Each old one serves once, and first for one that ran."""
    pairs = [
        (not any(line in measured.covered for line in now), -ratio, was, now)
        for was in before
        for now in after
        if (matcher := SequenceMatcher(None, before[was], after[now])).quick_ratio() >= ALIKE
        if (ratio := matcher.ratio()) >= ALIKE
    ]
    free_before, free_after = set(before), set(after)
    for *_, was, now in sorted(pairs, key=lambda pair: pair[:2]):
        if was in free_before and now in free_after:
            free_before.remove(was)
            free_after.remove(now)
            yield now


def _follows_old_miss(edit: Edit, measured: Lines, counted: list[int], line: int) -> bool:
    above = next((n for n in reversed(counted) if n < line and n not in edit.lines), None)
    new = edit.after.split("\n")
    return (
        above is not None and above in measured.missed and 0 < _depth(new[above - 1]) <= _depth(new[line - 1])
    )


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _not_diverted(edit: Edit, measured: Lines, counted: list[int], amended: set[int]) -> Iterator[int]:
    """Leaves out the lines directly under new code that ran, such as a new `if` that keeps the tests out."""
    new, guard = edit.after.split("\n"), None
    for line in counted:
        depth = _depth(new[line - 1]) if line <= len(new) else 0
        if line in measured.covered:
            guard = depth if line in edit.lines and line not in amended else None
        elif guard is not None and depth > guard:
            continue
        elif line in amended:
            yield line
