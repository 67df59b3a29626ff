"""Whether a test asks as much as it did."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from narness_test_discipline.reading.model import Assertion, Pair, Strictness, Test


def weigh(old: Test, new: Sequence[Test], *, certain: bool) -> Pair:
    pair = Pair(old, tuple(new), "same", certain=certain)
    if not new:
        return replace(pair, verdict="gone")
    checks = [check for test in new for check in test.checks]
    lost, gained = missing(old.checks, checks), missing(checks, old.checks)
    lost = [each for each in lost if not each.implicit or all(check.implicit for check in old.checks)]
    was_idle, is_idle = _idle([old]), _idle(new)
    stand_in = missing(is_idle, was_idle)[0].text if len(is_idle) > len(was_idle) else ""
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
        if now.strictness < was.strictness if now else not folded:
            return replace(pair, verdict="asserts less", was=was.text, now=now.text if now else stand_in)
    dropped = [case for case in old.cases if case not in cases]
    if dropped and len(cases) < len(old.cases) and len(checks) <= len(old.checks):
        return replace(pair, verdict="asserts less", was=f"the case {dropped[0]}")

    for was, now in swaps:
        if now and was.expected and now.expected and _key(was.expected) != _key(now.expected) and not folded:
            return replace(pair, verdict="other value", was=was.expected, now=now.expected)
    if dropped and (added := [case for case in cases if case not in old.cases]):
        return replace(pair, verdict="other value", was=dropped[0], now=added[0])
    return pair


def missing(these: Iterable[Assertion], those: Iterable[Assertion]) -> list[Assertion]:
    """Those of the first that the second lacks."""
    left = Counter(map(identity, those))
    found = []
    for each in these:
        left[identity(each)] -= 1
        if left[identity(each)] < 0:
            found.append(each)
    return found


def _idle(tests: Iterable[Test]) -> list[Assertion]:
    written = (each for test in tests for each in test.assertions if not each.implicit)
    return [each for each in written if each.strictness == Strictness.VACUOUS]


def _swaps(lost: list[Assertion], gained: list[Assertion]) -> list[tuple[Assertion, Assertion | None]]:
    """What took the place of each: one about the same expression, or else the strictest that is left."""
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
    """Without what a formatter would change."""
    return code.translate({ord(" "): None, ord(","): None, ord("'"): '"', ord("("): None, ord(")"): None})
