"""Diagnostic blocks: a line that looks like trouble, with the lines that belong to it."""

import re
from collections import deque

from narness.brevity.trim.lines import Line
from narness.brevity.trim.signals import ERROR, LOCATED

OPENING_LINES, CLOSING_LINES = 60, 30
LOOSE_LINES = 2  # kept after a block on the chance that they belong to it

# What goes on with a diagnostic although it is not indented.
SEQUEL = re.compile(
    r"\s*(?:\d+ *[|│]|(?:\d+ +)?[|│╷╵>^~=+?-](?: |$)|\^|E  |#  "  # an excerpt, or a diff
    r"|at |#\d+ +0x|goroutine \d|created by |stack backtrace|\[signal |[\w./*()-]+\(.*\)$"  # a stack
    r"|[Cc]aused by|During handling|The above exception"
    r"|[Ee]xpected|[Aa]ctual|Received|[Gg]ot\b|[Ww]ant\b"
    r"|help:|note:|\S+: note: |[Hh]int:|DETAIL|HINT|LINE \d)"
)


class Block:
    def __init__(self, headline: Line, before: list[Line]) -> None:
        self.headline = headline
        self.weight = ERROR if headline.role else headline.weight
        self.opening = [*before, headline]
        self.closing: deque[Line] = deque(maxlen=CLOSING_LINES)
        self._last = headline
        self._loose = 0
        self._awaits_exception = False
        self._note(headline)

    @property
    def lines(self) -> list[Line]:
        lines = [*self.opening, *self.closing]
        return lines if lines[-1].text else lines[:-1]

    def takes(self, line: Line, is_novel: bool) -> bool:
        if not self._belongs(line, is_novel):
            return False
        (self.opening if len(self.opening) < OPENING_LINES else self.closing).append(line)
        self._note(line)
        return True

    def _note(self, line: Line) -> None:
        self._last = line
        if line.text.endswith("most recent call last):"):
            self._awaits_exception, self.weight = True, ERROR

    def _belongs(self, line: Line, is_novel: bool) -> bool:
        first = self.headline
        if first.role == "begin":
            return line.role not in ("begin", "end")
        if line.role or line.span[0] != self._last.span[1]:
            return False
        if line.column is not None:  # a window in a long line, which goes one fragment further
            return self._last is first and not line.weight and line.column > 0
        if not line.text:
            return bool(self._last.text)
        if line.indent > first.indent:
            return not (line.weight > self.weight and first.text.endswith(":"))
        if self._awaits_exception:
            self._awaits_exception = False
            return True
        if SEQUEL.match(line.text) or line.text.endswith("most recent call last):"):
            return line.weight <= self.weight and not (self._loose or self._is_sibling(line))
        if line.text.endswith(":") and self.weight == ERROR and not self._last.text:
            self._loose = 0
            return True  # a further part, such as a sanitizer's second stack
        self._loose += 1
        return is_novel and bool(self._last.text) and not line.weight and self._loose <= LOOSE_LINES

    def _is_sibling(self, line: Line) -> bool:
        return bool(line.weight) and line.text[: line.indent + 2] == self.headline.text[: line.indent + 2]


class Finder:
    """Fed each line in turn, it returns the blocks as they end."""

    def __init__(self) -> None:
        self._open: Block | None = None
        self._parents: list[Line] = []  # the lines under which the present one is indented
        self._before: Line | None = None

    def feed(self, line: Line, is_novel: bool) -> Block | None:
        ended = None
        if line.text and not line.column:
            while self._parents and self._parents[-1].indent >= line.indent:
                self._parents.pop()
        if self._open and not self._open.takes(line, is_novel):
            ended, self._open = self._open, None
        if not self._open and (line.weight or line.role in ("keep", "begin")):
            self._open = Block(line, self._context(line))
        if line.text and not line.column:
            self._parents.append(line)
        is_lead = not line.weight and (is_novel or line.column is not None or line.text.endswith(":"))
        self._before = line if line.text and is_lead else None
        return ended

    def finish(self) -> Block | None:
        return self._open

    def _context(self, line: Line) -> list[Line]:
        """Such as the file that heads a linter's list, or the title above a location."""
        found = [] if line.column or line.role else self._parents[-2:]
        if self._before and not line.role and self._before not in found:
            found.append(self._before)
        return found


def is_telling(line: Line) -> bool:
    """For a block that has room only for its gist."""
    return bool(line.weight or LOCATED.match(line.text))
