"""Sharing out the room among what a survey found."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from narness.brevity.trim.diagnostics import Diagnostic
from narness.brevity.trim.lines import Span
from narness.brevity.trim.survey import Survey
from narness.model.trim import Trim

GAP = 50  # a gap this short costs less than its marker, and is filled
RESERVE = 0.06  # of the ceiling, for what some markers add


class Selection(NamedTuple):
    spans: list[Span]  # in order
    size: int  # of the whole output
    folds: set[Span]
    repeats: dict[int, int]  # by where a diagnostic starts: how many repeats of it are left out
    errors_left_out: int
    warnings_left_out: int


class Room:
    """The chosen lines, and what they cost with the markers between them."""

    def __init__(self, size: int, ceiling: int) -> None:
        self.chosen: set[Span] = set()
        self.used = 0
        self.ceiling = int(ceiling * (1 - RESERVE))
        self._edges = {0, size}

    def take(self, spans: Iterable[Span], up_to: int) -> bool:
        """All or none."""
        new = set(spans) - self.chosen
        edges: set[int] = set()
        for span in new:
            edges ^= set(span)
        pieces = (len(edges - self._edges) - len(edges & self._edges)) // 2
        cost = sum(end - start for start, end in new) + GAP * pieces
        if new and self.used + cost > min(up_to, self.ceiling):
            return False
        self.chosen |= new
        self._edges ^= edges
        self.used += cost
        return True

    def take_while(self, spans: Iterable[Span], more: int, passing_over: Container[Span] = ()) -> None:
        up_to = self.used + more
        for span in spans:
            if span in passing_over:
                up_to -= span[1] - span[0]
            elif not self.take([span], up_to):
                break

    def take_diagnostics(self, found: list[Diagnostic], more: int) -> None:
        """Whole ones in half the room, then the gist of the others, then the rest of those."""
        room = min(more, self.ceiling - self.used)
        up_to = self.used + room
        for each in found:
            self.take(each.whole, up_to - room // 2)
        for each in found:
            self.take(each.gist, up_to)
        for each in found:
            self.take(each.whole, up_to)


def select(survey: Survey, sizes: Trim, *, content: bool, failed: bool) -> Selection | None:
    """None if the output should pass whole."""
    errors, warnings = survey.errors.in_turns(), survey.warnings.in_turns()
    spare, all_of_it = sizes.threshold, sizes.ceiling
    # Content within the ceiling is cut only at its folds.
    room = Room(survey.size, 2 * sizes.ceiling if content and survey.size <= sizes.ceiling else sizes.ceiling)
    room.take([survey.last], all_of_it if sizes.tail else 0)
    noise = set() if content else survey.noise()
    room.take_while(reversed(survey.closing), sizes.tail - room.used, passing_over=noise)
    room.take_while(survey.opening, sizes.head, passing_over=noise)
    ends = room.used
    room.take_diagnostics(survey.kept.in_turns(), all_of_it // 3)
    # Errors that would fill the ceiling leave a little for the warnings.
    room.take_diagnostics(
        errors, spare if content else room.ceiling - room.used - spare // 3 * bool(warnings)
    )
    is_crowded = not content and room.used - ends > spare and 2 * room.used > survey.size
    if is_crowded and survey.size <= sizes.ceiling:
        return None
    # A command that failed with no error in sight said why in words that are not known here.
    is_unexplained = failed and not errors
    room.take_diagnostics(warnings, all_of_it if is_unexplained else spare // (2 if errors else 1))
    _take_extras(room, survey, errors, room.used + (spare if failed else spare // 2))
    if content or is_unexplained:
        room.take_while(survey.opening, (room.ceiling - room.used) // (1 if content else 2))
        room.take_while(reversed(survey.closing), all_of_it)
    shown = [each for each in (*errors, *warnings) if each.repeats and room.chosen.issuperset(each.gist)]
    return Selection(
        sorted(room.chosen),
        survey.size,
        survey.folds,
        {each.gist[0][0]: each.repeats for each in shown if not _is_complete(each, room)},
        0 if content else survey.errors.missing_from(room.chosen),
        0 if content else survey.warnings.missing_from(room.chosen),
    )


def _take_extras(room: Room, survey: Survey, errors: list[Diagnostic], up_to: int) -> None:
    for each in errors:
        room.take(() if each.is_noise else each.variants, up_to)
    for level in survey.outline():
        if not room.take(level, up_to):
            break
    for specimens in survey.specimens():
        if room.take(specimens, up_to):
            break


def _is_complete(found: Diagnostic, room: Room) -> bool:
    return not found.is_noise and room.chosen.issuperset(found.variants)
