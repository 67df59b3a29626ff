"""The findings of mutation."""

from collections.abc import Iterable, Sequence
from typing import Any

from narness.api import Dialect, Finding, Mutant, Test, ways_out
from narness_test_discipline.mutation.mutants import Function

SURVIVED, PROVES_NOTHING = "mutant-survived", "test-proves-nothing"
CHARACTERS = 60


def survived(mutant: Mutant) -> Finding:
    tests = _some(
        case.id
        for case in mutant.tests
        if case.lines is None or mutant.line in case.lines.get(mutant.path, ())
    )
    return Finding(
        mutant.path,
        mutant.line,
        SURVIVED,
        why=f"no test notices if {_change(mutant)}; it is run by {tests}",
        fix=f"add {mutant.operator.advice}",
        severity="warning",
        about="change",
        identity=f"{mutant.function} {mutant.replacement}",
        advisory=True,
    )


def proves_nothing(
    function: Function, tests: Sequence[Test], evidence: Mutant, dialect: Dialect[Any]
) -> Finding:
    still = "still passes" if len(tests) == 1 else "still pass"
    names = _some(test.name for test in tests)
    why = f"{names} {still} if {_change(evidence)}, and no assertion notices any other mutant of it"
    return _error(function, tests[0], why, "compare its result with the exact value that you expect", dialect)


def mocked(function: Function, test: Test, dialect: Dialect[Any]) -> Finding:
    why = f"{test.name} replaces `{function.name}` with a mock and calls that, so no test runs the function"
    return _error(function, test, why, "call the real function, and mock only what it depends on", dialect)


def _error(function: Function, test: Test, why: str, fix: str, dialect: Dialect[Any]) -> Finding:
    return Finding(
        test.path,
        test.line,
        PROVES_NOTHING,
        why=f"{why} ({function.path}:{function.line})",
        fix=ways_out(fix, PROVES_NOTHING, dialect.reader.comment),
        end_line=test.end_line,
        about="change",
    )


def _change(mutant: Mutant) -> str:
    if mutant.operator.changes_result:
        return f"`{mutant.function}` returns another value"
    old, new = _around_difference(mutant.original, "" if mutant.operator.removes else mutant.replacement)
    if mutant.operator.changes_part:
        return f"`{old}` gives another value"
    return f"`{old}` is removed" if mutant.operator.removes else f"`{old}` becomes `{new}`"


def _around_difference(*codes: str) -> list[str]:
    texts = [" ".join(code.split()) for code in codes]
    same = next((n for n, pair in enumerate(zip(*texts, strict=False)) if pair[0] != pair[1]), 0)
    start = same - CHARACTERS // 2 if same > CHARACTERS - 10 else 0
    return [
        "..." * bool(start) + text[start : start + CHARACTERS] + "..." * (len(text) > start + CHARACTERS)
        for text in texts
    ]


def _some(names: Iterable[str]) -> str:
    first, *rest = list(dict.fromkeys(names)) or ["the tests"]
    return " and ".join([first, *rest]) if len(rest) < 2 else f"{first}, {rest[0]} and {len(rest) - 1:,} more"
