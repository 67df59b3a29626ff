"""The chosen parts of an output, with a marker in the place of each part that is left out."""

from collections.abc import Iterator
from typing import TextIO

from narness.brevity.trim.lines import CHUNK, Span
from narness.brevity.trim.selection import GAP, Selection
from narness.system.display import count

MARKER = "[narness: "


def render(stream: TextIO, selection: Selection, saved_as: str | None) -> str:
    parts: list[str] = []
    notes = [*_left_out(selection), *([f"full output: {saved_as}"] if saved_as else [])]
    at = repeats = 0
    for start, end in [*selection.spans, (selection.size, selection.size)]:
        if start - at > GAP:
            on_own_line = not parts or parts[-1].endswith("\n")
            amount = _skip(stream, (at, start), on_own_line, selection)
            notes[:0] = [f"what is above recurs {count(repeats, 'more time')}"] * bool(repeats)
            parts.append(f"{'' if on_own_line else chr(10)}{MARKER}{'; '.join([amount, *notes])}]\n")
            at, notes, repeats = start, [], 0
        parts.append(stream.read(end - at))
        at = end
        repeats += selection.repeats.get(start, 0)
    return "".join(parts)


def _skip(stream: TextIO, gap: Span, at_line_start: bool, selection: Selection) -> str:
    start, end = gap
    lines, chunk = 0, ""
    for offset in range(start, end, CHUNK):
        chunk = stream.read(min(CHUNK, end - offset))
        lines += chunk.count("\n")
    if not (at_line_start and chunk.endswith("\n")):
        return f"{count(end - start, 'character')} left out"
    return f"{count(lines, 'similar line' if gap in selection.folds else 'line')} left out"


def _left_out(selection: Selection) -> Iterator[str]:
    for number, noun in ((selection.errors_left_out, "error"), (selection.warnings_left_out, "warning")):
        if number:
            yield f"{count(number, f'more {noun}')} not shown"
