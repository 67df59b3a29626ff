"""An output as a stream of lines, without those that are noise."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from narness.brevity.trim import signals
from narness.brevity.trim.filters import Reader
from narness.system.display import COLOUR_CODE

LONG_LINE = 2000
CHUNK = 1 << 16
FRAGMENT = re.compile(r".{80,200}(?:[,;]|\Z)|.{80,200} |.{1,200}", re.DOTALL)
SHORT_RUN = 8
MOST_FOLDS = 10_000

Span = tuple[int, int]  # offsets, in characters


class Line:
    """A line, or a fragment of a very long one."""

    __slots__ = ("column", "indent", "role", "span", "text", "weight")

    def __init__(self, start: int, raw: str, column: int | None) -> None:
        self.span = (start, start + len(raw))
        self.text = (COLOUR_CODE.sub("", raw) if "\x1b" in raw else raw).rstrip()
        self.indent = len(self.text) - len(self.text.lstrip())
        self.column = column  # None unless it is a fragment
        self.role = ""  # what the filter says of it
        self.weight = signals.PLAIN


class Lines:
    """Iterate once. Then `size` and `folds` are known."""

    def __init__(self, stream: TextIO, reader: Reader) -> None:
        self._stream = stream
        self._reader = reader
        self.size = 0
        self.last: Span = (0, 0)  # the last line with any text, noise or not
        self.folds: set[Span] = set()

    def __iter__(self) -> Iterator[Line]:
        lines = self._unstripped(self._split())
        return self._folded(lines) if self._reader.filter.fold else lines

    def _split(self) -> Iterator[Line]:
        column = 0
        while raw := self._stream.readline(CHUNK):
            if not column and len(raw) <= LONG_LINE:
                yield Line(self.size, raw, None)
            else:
                for piece in FRAGMENT.finditer(raw):
                    yield Line(self.size + piece.start(), piece[0], column + piece.start())
                column = 0 if raw[-1] in "\r\n" else column + len(raw)
            self.size += len(raw)

    def _unstripped(self, lines: Iterable[Line]) -> Iterator[Line]:
        for line in lines:
            if line.text:
                self.last = line.span
                line.role = "" if line.column else self._reader.role(line.text)
            if line.role != "strip":
                line.weight = signals.weigh(line.text) if line.text else signals.PLAIN
                yield line

    def _folded(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Of a long run of sentences that differ only in their numbers, just the first and the last."""
        shape = b""
        run: list[Line] = []
        for line in lines:
            stands_out = line.weight or line.role or line.column
            own = b"" if stands_out else line.text.encode(errors="replace").translate(None, b"0123456789")
            if own and own == shape and (len(run) > 1 or _is_sentence(line.text)):
                run[SHORT_RUN:] = [line]
                continue
            yield from run if len(run) <= SHORT_RUN else self._ends(run)
            shape, run = own, [line]
        yield from run if len(run) <= SHORT_RUN else self._ends(run)

    def _ends(self, run: list[Line]) -> list[Line]:
        if len(self.folds) < MOST_FOLDS:
            self.folds.add((run[0].span[1], run[-1].span[0]))
        return [run[0], run[-1]]


def _is_sentence(text: str) -> bool:
    """With fewer words, the numbers are the point."""
    return sum(map(str.isalpha, text.split())) > 1
