"""Telling distinct diagnostics from repeats, in bounded memory."""

import re
from collections import deque
from collections.abc import Iterable

from narness.brevity.trim.blocks import Block, is_telling
from narness.brevity.trim.lines import Span

MOST_KINDS = 3000
MOST_SPANS = 60_000
FEW_REPEATS = 25
OPENING_WORDS = 2

NUMBERED = re.compile(r"\b[^\W\d]*\d\w*")
QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|(?<!\S)[^\s/]*/\S*""")
# The words whose numbers make a diagnostic another one: a location, a test's name, an error's code.
PLACE = re.compile(r"\.[A-Za-z]\w{0,9}[:(]\d|\w::\w|^\d+:\d+$|^\d+\)$|[Tt]est|^[A-Z]{1,4}\d{3,5}:?$")
PLACE_PHRASE = re.compile(r'", line \d+| line \d+:|not ok \d+|[●✕×›].*')  # noqa: RUF001


class Diagnostic:
    __slots__ = ("gist", "repeats", "variants", "whole")

    def __init__(self, whole: list[Span], gist: list[Span]) -> None:
        self.whole = whole
        self.gist = gist
        self.repeats = 0
        self.variants: list[Span] = []  # the first line of each of the first repeats

    @property
    def is_noise(self) -> bool:
        return self.repeats > FEW_REPEATS


class Diagnostics:
    """The distinct diagnostics of one weight, grouped twice so that each kind can get its share of the room.

    Those with one message differ only in numbers, paths and quoted text. Messages with one opening start with
    the same words.
    """

    def __init__(self) -> None:
        self._known: dict[int, Diagnostic] = {}
        self._by_opening: dict[int, dict[int, list[Diagnostic]]] = {}
        self._spans = 0
        self._unrecorded = 0
        self._last_unrecorded: deque[Span] = deque(maxlen=MOST_KINDS)

    def add(self, block: Block) -> bool:
        """Whether it has been repeated so often as to be noise."""
        lines = block.lines
        own = [line for line in lines if line.span >= block.headline.span]
        telling = [own[0], *filter(is_telling, own[1:])]
        said = "\n".join(line.text for line in telling)
        heading = lines[0].text if block.headline.indent else ""
        places = [*filter(PLACE.search, said.split()), *PLACE_PHRASE.findall(said), heading]
        identity = hash(said if block.headline.role == "keep" else (NUMBERED.sub("", said), *places))
        if known := self._known.get(identity):
            known.repeats += 1
            if known.repeats <= FEW_REPEATS:
                known.variants.append(own[0].span)
            return known.is_noise
        message = hash(NUMBERED.sub("", QUOTED.sub("", telling[-1].text)))
        opening = hash(tuple(filter(str.isalpha, telling[-1].text.split()))[:OPENING_WORDS])
        # Room is held back for what is new, so that a flood of one error cannot hide another.
        novelty = 2 if opening not in self._by_opening else message not in self._by_opening[opening]
        if len(self._known) >= MOST_KINDS * (1 + novelty):
            self._unrecorded += 1
            self._last_unrecorded.append(own[0].span)
            return False
        gist = [line.span for line in (*lines[: -len(own)], *telling[:2], *telling[2:][-2:])]
        self._spans += len(lines)
        found = Diagnostic([line.span for line in lines] if self._spans < MOST_SPANS else gist, gist)
        self._known[identity] = found
        self._by_opening.setdefault(opening, {}).setdefault(message, []).append(found)
        return False

    def missing_from(self, chosen: set[Span]) -> int:
        recorded = sum(not chosen.issuperset(each.gist) for each in self._known.values())
        return recorded + self._unrecorded - len(chosen.intersection(self._last_unrecorded))

    def in_turns(self) -> list[Diagnostic]:
        """Openings take turns, as do the messages of each. The last is often the cause, so it is second."""
        groups = [_interleaved(messages.values()) for messages in self._by_opening.values()]
        return _interleaved([*groups[:1], *groups[1:][-1:], *groups[1:-1]])


def _interleaved(lists: Iterable[list[Diagnostic]]) -> list[Diagnostic]:
    ranked = [(turn, each) for listed in lists for turn, each in enumerate(listed)]
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]
