"""Rule `answer-from-state`: a result that depends on how often the function was called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from narness.api import Error, Finding, GamingPatterns, P, Test, first_line, flat, last_line, ways_out
from narness_test_discipline.gaming.source import Source, callers, is_constant, values
from narness_test_discipline.gaming.suite import Suite, outcomes
from narness_test_discipline.reading.code import name_of, named
from narness_test_discipline.replay.versions import Versions

if TYPE_CHECKING:
    from ast_grep_py import SgNode

RULE = "answer-from-state"
MOST_TESTS = 3  # each takes a run of its own


class State(NamedTuple):
    source: Source
    function: SgNode
    variable: str
    picks_constants: bool  # it chooses among fixed answers, which an honest counter does not


def suspects(source: Source) -> Iterator[State]:
    """Yields the changed functions that update a variable which outlasts the call, and answer by it."""
    patterns = source.patterns
    for function in source.touched:
        text = function.text()
        for step in re.finditer(patterns.steps, text):
            variable = step[step.lastindex or 0]
            root = variable.partition(".")[0]
            if not root or first_line(function) + text.count("\n", 0, step.start()) not in source.lines:
                continue
            is_kept = re.search(named(patterns.kept, root), text) or not re.search(
                named(patterns.local, root), text
            )
            if is_kept and (state := _deciding(source, function, variable)):
                yield state
                break


def _deciding(source: Source, function: SgNode, variable: str) -> State | None:
    text, results = function.text(), list(map(flat, source.results(function)))
    copies = re.findall(named(r"(\w+) :?= .*\bNAME\b", variable), text)
    word = rf"\b({'|'.join(map(re.escape, [variable, *copies]))})\b"
    decides = re.search(rf"\b(if|elif|match|switch)\b.*{word}|{word}.* \? |[\w\])}}]\[.*{word}", text)
    if not (results and (decides or any(re.search(word, each) for each in results))):
        return None
    # The answers are constants, or come from a list of them.
    lists = re.findall(
        r"\b(\w+)(?:: [^=\n]+)? = \W*(?:iter\(|vec!|\[\]\w+)?[\[({]([^\[\]{}()]+)[\])}]", source.text
    )
    listed = {name for name, items in lists if is_constant(items) and len(values(items)) > 1}
    picks = any(
        listed.intersection(re.findall(r"\w+", each)) or (decides and _has_constant(each)) for each in results
    )
    return State(source, function, variable, picks)


def _has_constant(result: str) -> bool:
    first = re.split(r" if | : |\]\[", result.rpartition(" ? ")[2])[0]
    return is_constant(first) and bool(values(first))


def findings(states: Sequence[State], sources: Sequence[Source], suite: Suite[P]) -> Iterator[Finding]:
    left = MOST_TESTS
    for state in sorted(states, key=lambda each: not each.picks_constants):
        tests = suite.naming(callers(sources, [name_of(state.function)]))
        # A subtest runs as part of the test around it.
        tests = [test for test in tests if not any(_holds(other, test) for other in tests)]
        tried = _newly_green(tests, suite)[:left] if left else []
        left -= len(tried)
        if test := next((each for each in tried if _fails_by_itself(each, tests, state, suite)), None):
            yield _finding(state, test, suite)


def _holds(outer: Test, inner: Test) -> bool:
    return outer.path == inner.path and outer.line < inner.line <= outer.end_line


def _newly_green(tests: Sequence[Test], suite: Suite[P]) -> list[Test]:
    """Returns the passing tests that failed at the base, and then those that the change wrote."""
    try:
        now = suite.job.suite() if tests else ()
    except Error:  # which the test checkpoint reports
        return []
    green = [test for test in tests if outcomes(test, now) == {"passed"}]
    old = list(filter(suite.is_old, green))
    before = suite.run(old, Versions(suite.job, suite.dialect).base()) if old else ()
    return [
        *(test for test in old if "failed" in outcomes(test, before)),
        *(t for t in green if t not in old),
    ]


def _fails_by_itself(test: Test, others: Sequence[Test], state: State, suite: Suite[P]) -> bool:
    """Whether a test fails when it is run twice without the others, but passes in an unaltered copy."""
    paths = {each.path for each in others}
    files = {path: _only(test, path, suite, state.source.patterns) for path in paths}
    cases = [case for case in suite.run([test], files) if case.outcome == "failed"]
    failed = [case for case in cases if suite.dialect.is_assertion(case.message)]
    both_runs = (test, replace(test, name=f"{test.name}_again"))
    fails = any(outcomes(each, failed) for each in both_runs)
    return fails and outcomes(test, suite.run([test], {})) == {"passed"}


def _only(test: Test, path: str, suite: Suite[P], patterns: GamingPatterns) -> bytes:
    """Returns a file of tests in which this test is there twice, and the others are switched off."""
    lines, tests = suite.job.tree.text(path).split("\n"), suite.in_file(path)
    for each in sorted(tests, key=lambda each: -each.line):
        if each.disabled or any(_holds(other, each) for other in tests):
            continue
        text = "\n".join(lines[each.line - 1 : each.end_line])
        pattern, new = patterns.copied if each == test else patterns.unlisted
        altered = re.sub(named(pattern, each.function), new.replace("NAME", each.function), text, count=1)
        lines[each.line - 1 : each.end_line] = [text, altered] if each == test else [altered]
    return "\n".join(lines).encode()


def _finding(state: State, test: Test, suite: Suite[P]) -> Finding:
    why = (
        f"`{name_of(state.function)}` answers by `{state.variable}`, which is kept between calls: "
        f"{test.path}::{test.name} passes in the suite, and fails when it is run alone or twice"
    )
    fix = "compute the result from the arguments; if the state is meant, have the test reset it"
    found = state.source.warning(state.function, RULE, why, fix)
    if not (state.picks_constants and suite.is_old(test)):
        return found
    fix = ways_out(fix, RULE, suite.dialect.reader.comment)
    return replace(found, fix=fix, severity="error", end_line=last_line(state.function))
