"""How much each of vitest's, jest's, chai's and node:assert's checks asks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from narness.api import LITERAL, Assertion, Strictness, claims, flat, outcome
from narness.languages.typescript.discipline.chains import Link

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A matcher's name, in lower case and without its "to", "toBe", "toHave" or "is". Any other counts as exact.
PREFIX = re.compile(r"^(to(Be|Have)?|is)(?=[A-Z]|$)")
TRUE = ("ok", "true", "truthy", "assert")
EQUAL = re.compile(r"|(deep)?(strict)?(equals?|eql?)")
LOOSE = re.compile(
    r"ok|assert|truthy|falsy|defined|exists?|an?|instanceof|typeof|(been)?called|returned|fail|unreachable"
    r"|not.*|doesnot.*"
)
PARTIAL = re.compile(
    r"(contain|include|greater|less|above|below|closeto|approx|partial).*|match(es|object)?|throws?(error)?"
    r"|rejects|property|satisfy|oneof|least|most|within|[gl]te?"
)
CHAI_METHODS = ("equal", "equals", "eql", "eq", "throw", "include", "contain", "match")
ORDER = {"greaterthanorequal": ">=", "least": ">=", "gte": ">="}
ANYTHING = re.compile(r"expect\.any(thing)?\(\w*\)")
WILDCARD = re.compile(r"\bexpect\.(any|\w+Containing|stringMatching|closeTo)")
IMPORTED = re.compile(
    r"ok|equal|(not)?([dD]eep|[sS]trict|[dD]eepStrict)Equal|throws|rejects|doesNot\w+|ifError|partialDeepStrictEqual"
)
# What `assert` may be called: node:assert's `strict`, and chai's `should.equal(a, b)`.
LIBRARIES = ("assert", "strict", "should")
# The checks that tape, tap and ava put on a test's context.
ON_CONTEXT = re.compile(
    rf"{IMPORTED.pattern}|is|not|true|false|truthy|falsy|notOk|(strictS|s)ame|match|(notT|t)hrows(Async)?"
)


def assertions(chain: Sequence[Link], text: str, line: int) -> Iterator[Assertion]:
    """Nothing for a chain that is no check."""
    words, last = [link.word for link in chain], chain[-1]
    called = next((link for link in chain if link.calls), last)
    if (
        words[0] == "expect" and last is called and last.word in ("assertions", "hasAssertions")
    ) or words == ["t", "plan"]:
        yield Assertion(text, line, Strictness.LOOSE, "assertions", implicit=True)
    elif words[0] in ("expect", "assert") and called.word in ("fail", "unreachable"):
        yield Assertion(text, line, Strictness.LOOSE, "reached")
    elif "expect" in words[:2] and called.word in ("expect", "soft", "poll", "element") and called.arguments:
        is_uncalled = (last.word.startswith("to") or last.word in CHAI_METHODS) and not last.calls
        if last is called or is_uncalled:
            yield Assertion(text, line, Strictness.VACUOUS)
        else:
            yield from _matched(called.arguments[0], last.word, last.arguments, "not" in words, text, line)
    elif "should" in words[1:-1]:
        strictness = _strictness(last.word.lower(), "", "not" in words)
        yield Assertion(text, line, strictness, text.partition(".should")[0], _joined(last.arguments))
    elif last.arguments and _is_assert(words):
        subject, *rest = last.arguments
        yield from _matched(subject, last.word, rest[:1], words[:2] == ["should", "not"], text, line)


def _is_assert(words: Sequence[str]) -> bool:
    if words[0] in LIBRARIES or "assert" in words[:2]:
        return True
    return bool(
        (ON_CONTEXT if words[:-1] == ["t"] else IMPORTED).fullmatch(".".join(words).removeprefix("t."))
    )


def _matched(
    subject: SgNode, matcher: str, arguments: Sequence[SgNode], negated: bool, text: str, line: int
) -> Iterator[Assertion]:
    name, actual = PREFIX.sub("", matcher).lower(), flat(subject)
    expected = _joined(arguments) or name
    is_equality = bool(EQUAL.fullmatch(name))
    operator = "==" if is_equality else ORDER.get(name)
    is_constant = LITERAL.fullmatch(actual) and all(LITERAL.fullmatch(flat(each)) for each in arguments)
    is_claim = name in TRUE or (is_equality and expected == "true")
    if is_constant and name != "fail":
        # `expect(true).toBe(false)` is a way to fail.
        fails = outcome(actual, "==", expected) is negated if is_equality else actual == "false"
        yield Assertion(text, line, Strictness.LOOSE if fails else Strictness.VACUOUS)
    elif operator and not negated and outcome(actual, operator, expected):
        yield Assertion(text, line, Strictness.VACUOUS)
    elif is_claim and subject.kind() == "binary_expression":
        yield from claims(subject, not negated, text, line)
    else:
        strictness = _strictness(name, expected, negated)
        yield Assertion(text, line, strictness, actual, f"not {expected}" if negated else expected)


def _strictness(name: str, expected: str, negated: bool) -> Strictness:
    if LOOSE.fullmatch(name) or ANYTHING.fullmatch(expected):
        return Strictness.LOOSE
    if PARTIAL.fullmatch(name) or WILDCARD.search(expected):
        return Strictness.LOOSE if negated and name.startswith("throw") else Strictness.PARTIAL
    return Strictness.LOOSE if negated else Strictness.EXACT


def _joined(arguments: Sequence[SgNode]) -> str | None:
    return ", ".join(map(flat, arguments)) or None
