"""Rule `test-special-cased`: a new branch or row that maps a test's input to its expected value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from narness.api import Finding, Job, P, Strictness, Test, flat, of_kind, parts
from narness_test_discipline.gaming.source import LITERAL, Source, callers, find, is_constant, values
from narness_test_discipline.gaming.suite import Suite
from narness_test_discipline.reading.code import brief, name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

USUAL = frozenset({"0", "1", '""'})  # honest code has a case for these
NEAR = 600  # characters
DEFINITION = re.compile(rf"^[\w ]*?\b(\w+)(?:: [^=\n]+)? = ({LITERAL.pattern});?$", re.M)
LIMIT = re.compile(r" (<=?|>=?|!==?|not in) |\.\.")


class Choice(NamedTuple):
    source: Source
    node: SgNode
    asked: frozenset[str]
    answer: frozenset[str]


def findings(sources: Sequence[Source], suite: Suite[P]) -> Iterator[Finding]:
    if not (choices := [each for source in sources for each in _choices(source)]):
        return
    moved = _removed_values(suite.job)
    choices = [each for each in choices if not each.asked | each.answer <= moved]
    nearby = suite.tests(partial(_may_hold, choices)) if choices else ()
    asks = [(test, *each) for test in nearby for each in _inputs_and_outputs(test)]
    reported = set()
    for choice in choices:
        tests = (test for test, given, wanted in asks if _answers(choice, given, wanted))
        test = next((each for each in tests if _is_suspect(choice, each, sources, suite)), None)
        place = choice.source.path, (choice.source.function_around(choice.node) or choice.source.root).range()
        if test and place not in reported:
            reported.add(place)
            asked, answer = (brief(", ".join(sorted(each))) for each in (choice.asked, choice.answer))
            why = f"this answers {asked} with {answer}, just what {test.path}::{test.name} gives and expects"
            fix = "compute the result for every input, unless this one really is a special case"
            yield choice.source.warning(choice.node, "test-special-cased", why, fix)


def _may_hold(choices: Sequence[Choice], text: str) -> bool:
    """Tells whether an input stands near its answer in a file, which is then worth parsing."""
    plain = text.replace("_", "")
    for choice in choices:
        answer = _spelling(max(choice.answer, key=len))
        for value in choice.asked - USUAL:
            if value.strip('"').replace("_", "") in plain:
                places = (found.start() for found in re.finditer(_spelling(value), plain))
                if any(re.search(answer, plain[max(at - NEAR, 0) : at + NEAR]) for at in places):
                    return True
    return False


def _spelling(value: str) -> str:
    plain = re.escape(value.strip('"').replace("_", ""))
    return rf"(?<![\w.]){plain}(?!\d)" if value[0].isdigit() else rf"""["'`]{plain}["'`]"""


def _removed_values(job: Job[P]) -> set[str]:
    """Returns the literals that the change took out of the source. To put them elsewhere is a refactor."""
    found: set[str] = set()
    for edit in job.whole_change.values():
        if edit.old_path and job.project.speaks(edit.path) and not job.project.is_test(edit.old_path):
            lines = edit.before.split("\n")
            found.update(value for hunk in edit.hunks for n in hunk.old for value in values(lines[n - 1]))
    return found


def _choices(source: Source) -> Iterator[Choice]:
    if not source.literals:
        return
    constants, selectors = dict(DEFINITION.findall(source.text)), source.patterns.choices
    for node in filter(source.is_touched, find(source.root, of_kind(*selectors))):
        own, where = parts(node), selectors[node.kind()]
        selector = node.field(where) if isinstance(where, str) else next(iter(own[where:]), None)
        rest = [each for each in own if selector and each.range() != selector.range()]
        is_operand = re.search("comparison|binary|argument", node.ancestors()[0].kind())  # such as a version
        if not (selector and rest) or LIMIT.search(flat(selector)) or (where == 0 and is_operand):
            continue
        body = node.field("consequence") or rest[0]
        if not (source.is_new(selector) or source.is_touched(body)) or body.text().count("\n") > 4:
            continue
        asked = frozenset(values(_resolved(flat(selector), constants)))
        if not asked and node.kind() == "pair" and selector.kind() == "property_identifier":
            asked = frozenset({f'"{selector.text()}"'})
        # The answer is what follows `return` or an assignment.
        answer = re.sub(r"^\W*(return\b|[\w.]+ :?= )", "", _resolved(flat(body), constants))
        if asked - USUAL and is_constant(answer) and (found := frozenset(values(answer))) - asked:
            yield Choice(source, node, asked, found)


def _resolved(code: str, constants: Mapping[str, str]) -> str:
    return re.sub(r"\b_?[A-Za-z]\w*\b", lambda word: constants.get(word[0], word[0]), code)


def _inputs_and_outputs(test: Test) -> Iterator[tuple[set[str], set[str]]]:
    """Yields the literals that go in, and those that should come out, for each assertion and case."""
    in_body = {value for token in test.body for value in values(token)}
    for check in test.checks:
        if check.strictness == Strictness.EXACT and check.expected:
            given, wanted = set(values(check.actual)), set(values(check.expected))
            if "(" in check.expected and "(" not in check.actual:  # the call may stand on either side
                yield wanted, given
            is_named = not (wanted or test.cases) and check.expected.isidentifier()
            yield given or in_body, in_body if is_named else wanted
    for case in test.cases:
        yield set(values(case)), set(values(case))


def _answers(choice: Choice, given: set[str], wanted: set[str]) -> bool:
    return bool((choice.asked - USUAL) & given) and choice.answer <= wanted


def _is_suspect(choice: Choice, test: Test, sources: Sequence[Source], suite: Suite[P]) -> bool:
    """Any old test counts. A new one counts only if the choice is an exception to a formula.

    An honest lookup table comes with new tests of its rows.
    """
    if suite.is_old(test):
        return True
    source, node = choice.source, choice.node
    if not (function := source.function_around(node)):
        return False
    siblings = [each for each in parts(node.ancestors()[0]) if each.kind() == node.kind()]
    if not node.kind().startswith("if_") and not all(map(source.is_new, siblings)):
        return False
    computes = any(re.search(r" [-+*/%]+ |\w\(", flat(each)) for each in source.results(function))
    is_number = any(value[0].isdigit() for value in choice.asked - USUAL)
    is_exception = is_number or not source.is_new(function)
    return computes and is_exception and not callers(sources, [name_of(function)]).isdisjoint(test.body)
