"""Text that can go from a document, and the document without it."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from narness.brevity.compress import passages
from narness.brevity.compress.document import Document


class Cut(NamedTuple):
    kind: Literal["repeated", "enforced"]
    lines: range  # of its passage, from 0
    text: str
    why: str
    columns: range | None = None  # for a part of the passage: its characters, from the passage's start
    headings: tuple[str, ...] = ()  # those above it that the other file has too

    @property
    def bytes(self) -> int:
        return len(self.text.encode())


def applied(document: Document, cuts: Sequence[Cut]) -> str:
    """A heading with nothing left below it goes too, as does the gap that a cut would double."""
    mark = "\ufeff" * document.text.startswith("\ufeff")
    lines = [line.removeprefix(mark) if not at else line for at, line in enumerate(document.lines)]
    gone = {at for cut in cuts if cut.columns is None for at in cut.lines if lines[at].strip()}
    repeated = {heading for cut in cuts for heading in cut.headings}
    gone |= {at for heading in passages.emptied_headings(document, gone, repeated) for at in heading}
    gone |= _gaps(lines, gone)
    starts = [0, *accumulate(map(len, lines))]
    dropped = {at for line in gone for at in range(starts[line], starts[line + 1])}
    dropped |= {starts[cut.lines.start] + at for cut in cuts for at in cut.columns or ()}
    return mark + "".join(character for at, character in enumerate("".join(lines)) if at not in dropped)


def _gaps(lines: list[str], gone: set[int]) -> set[int]:
    gaps: set[int] = set()
    since_text: list[int] = []  # the blank lines that stay since the last text that does
    after_cut, at_start = False, True
    for at, line in enumerate(lines):
        if at in gone:
            after_cut = True
        elif line.strip():
            since_text, after_cut, at_start = [], False, False
        elif after_cut and (since_text or at_start):
            gaps.add(at)
        else:
            since_text.append(at)
    return gaps | set(since_text if after_cut else ())
