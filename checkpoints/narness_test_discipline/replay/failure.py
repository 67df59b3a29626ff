"""A test of the base that fails on the changed source, and what the change made of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from narness.api import Change, Pair, TestCase
from narness_test_discipline.reading.written import defines

EXPLANATION = re.compile(r"\n\s*[-+?] .*")  # a diff of the two values
SHOWN_CHARACTERS = 160


@dataclass(frozen=True)
class Failure:
    case: TestCase
    pair: Pair | None  # None if its file is unchanged, or if the reader cannot see it, as with a doctest
    successors: Sequence[TestCase]  # what ran in its place among the changed tests

    @property
    def name(self) -> str:
        return self.case.name or self.case.path

    @property
    def is_rewritten(self) -> bool:
        if not (self.pair and self.pair.new):
            return False
        old, new = self.pair.old, self.pair.new[0]
        return (old.body, old.cases) != (new.body, new.cases) or self.pair.verdict != "same"

    @property
    def message(self) -> str:
        return _clipped(" ".join(EXPLANATION.sub("", self.case.message).split()))

    @property
    def dropped(self) -> str | None:
        """How the test stopped counting, in words, if it did."""
        skipped = self.successors and all(each.outcome == "skipped" for each in self.successors)
        marks = self.pair.new_marks if self.pair else []
        if skipped or any(mark.kind == "xfail" and not mark.conditional for mark in marks):
            return "it is now skipped or expected to fail"
        if self.successors:
            return None
        return "it was deleted" if self.pair and not self.pair.new else self.weakened or "it is no longer run"

    @property
    def weakened(self) -> str | None:
        pair = self.pair
        if pair and pair.verdict == "asserts nothing":
            return "it is left with no assertion that can fail"
        if pair and pair.verdict == "asserts less":
            fate = f"became {quoted([pair.now])}" if pair.now else "is gone"
            return f"it now asserts less: {quoted([pair.was])} {fate}"
        return None


def quoted(lines: Sequence[str]) -> str:
    text = " ".join(filter(None, lines))
    if "\0" in text:
        return "binary data"
    return f"`{_clipped(text)}`" if text else "nothing"


def _clipped(text: str) -> str:
    return f"{text[:SHOWN_CHARACTERS]}..." if len(text) > SHOWN_CHARACTERS else text


def follow(
    case: TestCase, pairs: Sequence[Pair], change: Change, before: Sequence[TestCase], now: Sequence[TestCase]
) -> Failure:
    """Finds what became of a failing test of the base.

    `before` is the run that the case is from, and `now` the run of the changed tests.
    """
    if not case.name:  # a whole file or program
        moved = {edit.path for edit in change.values() if edit.old_path == case.path}
        moved |= {new.path for each in pairs if each.old.path == case.path for new in each.new}
        holds_tests = case.path in moved and any(each.old.path == case.path for each in pairs)
        related = [each for each in now if each.path in {case.path, *moved}]
        return Failure(case, None, related if related or holds_tests else now)
    # Inline tests are replayed in the file that their source was moved to.
    old_path = (change[case.path].old_path if case.path in change else None) or case.path
    as_written = TestCase(case.id, old_path, case.name, case.outcome)
    pair = max((each for each in pairs if defines(each.old, as_written)), key=_closeness, default=None)
    if pair:
        related = [each for each in now if any(defines(new, each) for new in pair.new)]
    else:
        function = case.name.rpartition("::")[2]
        related = [each for each in now if each.path in change and each.name.rpartition("::")[2] == function]
    known = {each.id for each in before}
    same = [each for each in now if each.id == case.id]
    successors = same or [each for each in related if each.id not in known]
    is_renamed = pair and pair.verdict in ("same", "other value") and pair.old.name != pair.new[0].name
    if is_renamed and not successors:
        successors = related  # merged into a test that the base has too
    # A file that is skipped or broken as a whole answers for its tests.
    paths = {case.path, *(new.path for new in (pair.new if pair else ()))}
    whole = [each for each in now if not each.name and (each.path in paths or each.outcome == "broken")]
    return Failure(case, pair, successors or whole)


def _closeness(pair: Pair) -> tuple[bool, int]:
    """A name that is written out comes before a pattern, and a subtest before its parent."""
    return not pair.old.pattern, len(pair.old.pattern or pair.old.name)
