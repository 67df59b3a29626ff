"""What one function does, and what a test does once its helpers are counted in."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from narness.toolkit.discipline.model import Assertion, Mark, Strictness, Test

DEEPEST = 4
MOST_ASSERTIONS = 500  # helpers that call helpers multiply
CHECKING_NAME = re.compile(
    r"(^|_)(assert|check|verify|expect|ensure|should|must)|snapshot|match_lines?", re.I
)


@dataclass(frozen=True)
class HelperCall:
    name: str
    line: int
    arguments: tuple[str, ...] = ()
    live: bool = True  # it is reached, and its failure fails the caller
    certain: bool = True  # no condition guards it
    for_effect: bool = False  # its result is not used, so it may be there to check something
    guess: Assertion | None = None  # what its name suggests, should it be defined elsewhere


@dataclass
class Routine:
    parameters: tuple[str, ...] = ()
    assertions: list[Assertion] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    calls: list[HelperCall] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


Lookup = Callable[[str], Routine | None]


def filled(test: Test, routine: Routine, lookup: Lookup) -> Test:
    """The test with all that its routine does, in its own body or through the helpers of its file."""
    whole = _inlined(routine, lookup, (test.function,))
    return replace(
        test,
        marks=(*test.marks, *whole.marks),
        assertions=(*test.assertions, *whole.assertions),
        names=frozenset(whole.names),
        calls=frozenset(call.name for call in whole.calls),
    )


def deadened(assertion: Assertion, *, live: bool) -> Assertion:
    return assertion if live else replace(assertion, strictness=Strictness.VACUOUS)


def _inlined(routine: Routine, lookup: Lookup, stack: tuple[str, ...]) -> Routine:
    whole = Routine(routine.parameters, [*routine.assertions], [*routine.marks], [], {*routine.names})
    for call in routine.calls:
        follow = call.name not in stack and len(stack) <= DEEPEST and len(whole.assertions) < MOST_ASSERTIONS
        if follow and (helper := lookup(call.name)):
            inner = _inlined(helper, lookup, (*stack, call.name))
            values = dict(zip(inner.parameters, call.arguments, strict=False))
            whole.assertions += [deadened(_bound(each, values), live=call.live) for each in inner.assertions]
            whole.marks += [each if call.certain else replace(each, conditional=True) for each in inner.marks]
            whole.calls += inner.calls if call.live else []
            whole.names |= inner.names
        elif call.guess:
            whole.assertions.append(deadened(call.guess, live=call.live))
        elif call.for_effect and call.live:
            whole.calls.append(call)
    return whole


def _bound(assertion: Assertion, values: Mapping[str, str]) -> Assertion:
    """Puts the caller's arguments into a helper's assertion, so that extracting a helper changes nothing."""

    def bind(code: str) -> str:
        return re.sub(r"(?<![\w.])\w+", lambda word: values.get(word[0], word[0]), code)

    expected = assertion.expected and bind(assertion.expected)
    return replace(assertion, text=bind(assertion.text), actual=bind(assertion.actual), expected=expected)
