"""One pass over an output, which notes all that might be worth keeping. It holds offsets, not text."""

from collections import Counter, defaultdict, deque

from narness.brevity.trim.blocks import Block, Finder
from narness.brevity.trim.diagnostics import Diagnostics
from narness.brevity.trim.lines import Line, Lines, Span
from narness.brevity.trim.signals import ERROR
from narness.model.trim import Trim

MOST_SHAPES = 5000
RARE = 2
DEEPEST = 12
TREE = " \t│├└─┬|`+"


class Survey:
    def __init__(self, lines: Lines, sizes: Trim) -> None:
        self._sizes = sizes
        self.opening: list[Span] = []  # up to the ceiling
        self.closing: deque[Span] = deque(maxlen=sizes.tail + 1)
        self.kept = Diagnostics()  # what the filter asks for
        self.errors = Diagnostics()
        self.warnings = Diagnostics()
        self._opening_size = 0
        self._noise: deque[Span] = deque(maxlen=sizes.tail + 1)
        self._shapes: dict[int, list[Span]] = {}
        self._leads: dict[int, str] = {}
        self._lead_counts: Counter[str] = Counter()
        self._levels: defaultdict[int, list[Span]] = defaultdict(list)
        finder = Finder()
        for line in lines:
            self._note_ends(line)
            self._record(finder.feed(line, self._is_novel(line)))
        self._record(finder.finish())
        self.size, self.last, self.folds = lines.size, lines.last, lines.folds

    def noise(self) -> set[Span]:
        """Lines in the head and the tail that only repeat a diagnostic."""
        found = (*self.errors.in_turns(), *self.warnings.in_turns())
        return {*self._noise, *(span for each in found if each.is_noise for span in each.variants)}

    def specimens(self) -> list[list[Span]]:
        """A line of each shape; or, if those are too many, of each shape whose first word is rare."""
        if len(self._shapes) >= MOST_SHAPES:
            return []
        taken = {shape: spans if len(spans) <= RARE else spans[:1] for shape, spans in self._shapes.items()}
        odd = [spans for shape, spans in taken.items() if self._lead_counts[self._leads[shape]] <= RARE]
        return [[span for spans in each for span in spans] for each in (taken.values(), odd)]

    def outline(self) -> list[list[Span]]:
        """The lines of a nested document, by depth."""
        return [self._levels[depth] for depth in sorted(self._levels)] if len(self._levels) > 3 else []

    def _note_ends(self, line: Line) -> None:
        self.closing.append(line.span)
        # One minified line must not use up the room of all that follows it.
        if self._opening_size < self._sizes.ceiling and (line.column or 0) <= self._sizes.head:
            self.opening.append(line.span)
            self._opening_size += line.span[1] - line.span[0]

    def _is_novel(self, line: Line) -> bool:
        if line.column is not None or not line.text:
            return False
        depth = len(line.text) - len(line.text.lstrip(TREE))
        if depth <= DEEPEST and len(level := self._levels[depth]) <= self._sizes.threshold:
            level.append(line.span)
        words = tuple(filter(str.isalpha, line.text.split()))
        shape = hash(words)
        if (seen := self._shapes.get(shape)) is None:
            if len(self._shapes) >= MOST_SHAPES:
                return True
            seen = self._shapes[shape] = []
            self._leads[shape] = words[0] if words else ""
            self._lead_counts[self._leads[shape]] += 1
        if len(seen) <= RARE and not line.weight:
            seen.append(line.span)
        return len(seen) <= RARE and self._lead_counts[self._leads[shape]] <= 4 * RARE

    def _record(self, block: Block | None) -> None:
        if not block:
            return
        is_asked_for = block.headline.role == "keep" and block.headline.weight < ERROR
        diagnostics = self.kept if is_asked_for else self.errors if block.weight == ERROR else self.warnings
        if diagnostics.add(block):
            self._noise.extend(line.span for line in block.lines if line.span >= block.headline.span)
