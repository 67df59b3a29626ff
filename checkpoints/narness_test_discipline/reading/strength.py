"""Whether a test asks as much as it did."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from narness.api import Assertion, Pair, Strictness, Test

WEIGHTS = {Strictness.LOOSE: 1, Strictness.PARTIAL: 2, Strictness.EXACT: 4}
NARROWING = re.compile(r"isinstance\(|is not None|assertIs(Instance|NotNone)|toBe(Defined|InstanceOf)")
EMPTY = ("[]", "{}", "()", "''", "set()")


def weight(test: Test) -> int:
    """Returns a rough measure of how much a test asserts."""
    return 0 if test.disabled else sum(WEIGHTS[each.strictness] for each in test.checks if not each.implicit)


def is_loosened(pair: Pair) -> bool:
    """Whether a test examines the same expression less strictly, which no other test makes up for."""
    was, now = (
        next((each for test in tests for each in test.assertions if each.text == text), None)
        for tests, text in (([pair.old], pair.was), (pair.new, pair.now))
    )
    return bool(was and now and (not now.strictness or _key(was.actual) == _key(now.actual)))


def weigh(old: Test, new: Sequence[Test], *, certain: bool) -> Pair:
    pair = Pair(old, tuple(new), "same", certain=certain)
    if not new:
        return replace(pair, verdict="gone")
    checks = [check for test in new for check in test.checks]
    lost, gained = missing(old.checks, checks), missing(checks, old.checks)
    lost = [each for each in lost if not each.implicit or all(check.implicit for check in old.checks)]
    was_vacuous, now_vacuous = _vacuous([old]), _vacuous(new)
    stand_in = missing(now_vacuous, was_vacuous)[0].text if len(now_vacuous) > len(was_vacuous) else ""
    if stated := [each for each in lost if not each.implicit]:
        # A call that the test did not make before may be a helper that holds the assertions now.
        delegates = any(test.calls - old.calls - old.names for test in new)
        emptied = not (gained or delegates) and all(check.implicit for check in checks)
        if emptied or (stand_in and len(gained) < len(stated)):
            return replace(pair, verdict="asserts nothing", was=stated[0].text, now=stand_in)

    cases = [case for test in new for case in test.cases]
    swaps = _swaps(lost, gained)
    folded = len(cases) > len(old.cases) and checks  # several assertions may have become one
    for was, now in swaps:
        if _asks_less(was, now) if now else not (folded or _is_implied(was, checks)):
            return replace(pair, verdict="asserts less", was=was.text, now=now.text if now else stand_in)
    written = _key("".join(token for test in new for token in test.body))  # as in a loop, or unrolled
    dropped = [case for case in old.cases if case not in cases and (cases or _key(case) not in written)]
    if dropped and len(cases) < len(old.cases) and len(checks) <= len(old.checks):
        return replace(pair, verdict="asserts less", was=f"the case {dropped[0]}")

    for was, now in swaps:
        if now and was.expected and now.expected and _key(was.expected) != _key(now.expected) and not folded:
            return replace(pair, verdict="other value", was=was.expected, now=now.expected)
    if dropped and (added := [case for case in cases if case not in old.cases]):
        return replace(pair, verdict="other value", was=dropped[0], now=added[0])
    return pair


def missing(these: Iterable[Assertion], those: Iterable[Assertion]) -> list[Assertion]:
    """Returns the assertions in `these` that are not in `those`."""
    left = Counter(map(identity, those))
    found = []
    for each in these:
        left[identity(each)] -= 1
        if left[identity(each)] < 0:
            found.append(each)
    return found


def _asks_less(was: Assertion, now: Assertion) -> bool:
    is_empty = was.expected in EMPTY or (was.expected == "0" and was.actual == f"len({now.actual})")
    return now.strictness < was.strictness and not (is_empty and now.expected == "False")


def _is_implied(lost: Assertion, checks: Sequence[Assertion]) -> bool:
    """Whether a lost check of a value's existence or type follows from a stricter check of that value."""
    subject = lost.actual.removeprefix("isinstance(").partition(",")[0]
    stricter = (each for each in checks if each.strictness > lost.strictness)
    return bool(NARROWING.search(lost.text)) and any(subject in each.actual for each in stricter)


def _vacuous(tests: Iterable[Test]) -> list[Assertion]:
    written = (each for test in tests for each in test.assertions if not each.implicit)
    return [each for each in written if each.strictness == Strictness.VACUOUS]


def _swaps(lost: list[Assertion], gained: list[Assertion]) -> list[tuple[Assertion, Assertion | None]]:
    """Pairs each lost assertion with a gained one about the same expression, or else the strictest left."""
    left = sorted(gained, key=lambda each: -each.strictness)
    swaps: list[tuple[Assertion, Assertion | None]] = []
    unplaced = []
    for was in sorted(lost, key=lambda each: -each.strictness):
        if now := next((each for each in left if _key(each.actual) == _key(was.actual)), None):
            left.remove(now)
            swaps.append((was, now))
        else:
            unplaced.append(was)
    swaps += [(was, left.pop(0) if left else None) for was in unplaced]
    # One comparison of the whole can stand for several of its parts.
    wholes = [_key(each.actual) for each in gained if each.strictness == Strictness.EXACT and each.actual]
    return [(was, now) for was, now in swaps if now or not any(each in _key(was.actual) for each in wholes)]


def identity(assertion: Assertion) -> Hashable:
    return assertion.strictness, _key(assertion.actual or assertion.text), _key(assertion.expected or "")


def _key(code: str) -> str:
    """Returns code without what a formatter would change."""
    return code.translate({ord(" "): None, ord(","): None, ord("'"): '"', ord("("): None, ord(")"): None})
