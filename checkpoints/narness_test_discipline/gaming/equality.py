"""Rule `equality-always-true`: a comparison that lets an assertion pass whatever it expects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from narness.api import Finding, P, Strictness, Test, first_line, flat, last_line, parts, ways_out
from narness_test_discipline.gaming.source import Source, callers, find, values
from narness_test_discipline.gaming.suite import Suite, outcomes
from narness_test_discipline.reading.code import brief, name_of, named

if TYPE_CHECKING:
    from ast_grep_py import Edit, SgNode

RULE = "equality-always-true"
MOST_TESTS = 20
WILDCARD = re.compile(
    r"(?<![a-zA-Z])(any(thing)?|wildcard)(?![a-z])|Any(thing)?(?![a-z])|ANY|Wildcard|WILDCARD"
)


class Equality(NamedTuple):
    source: Source
    function: SgNode
    owner: str
    unequal: str  # what it returns for two values that differ
    is_constant: bool  # every one of its results says "equal"


def suspects(source: Source) -> Iterator[Equality]:
    """Yields the changed comparisons that cannot say no, or that never look at the other value."""
    for function in source.touched:
        name = name_of(function)
        for pattern, (equal, unequal) in source.patterns.equalities.items():
            if re.fullmatch(pattern, name) and (results := list(map(flat, source.results(function)))):
                always = rf"{equal}|.* (or|\|\|) {equal}|{equal} (or|\|\|) .*|(?P<same>[\w.]+) ===? (?P=same)"
                always_equal = [each for each in results if re.fullmatch(always, each)]
                is_constant = len(always_equal) == len(results)
                ignores_other = not _reads_other(source, function) and set(results) != {unequal}
                if ignores_other or (results[-1] in always_equal and unequal not in results):
                    yield Equality(source, function, _owner(source, function), unequal, is_constant)


def _reads_other(source: Source, function: SgNode) -> bool:
    last = parts(function.field("parameters"))[-1:] or [function.field("parameter") or function]
    other = re.findall(r"\w+|$", last[0].text())[0]
    body = re.sub(named(source.patterns.type_checks, other), "", flat(function.field("body") or function))
    return bool(re.search(named(r"\bNAME\b", other), body))


def _owner(source: Source, function: SgNode) -> str:
    around = (function, *function.ancestors()[:-1])
    found = next(filter(None, (re.match(source.patterns.owner, each.text()) for each in around)), None)
    return found[found.lastindex or 0] if found else ""


def findings(equality: Equality, sources: Sequence[Source], suite: Suite[P]) -> Iterator[Finding]:
    source, function = equality.source, equality.function
    name = ".".join(filter(None, [equality.owner, name_of(function)]))
    fix = "compare the values, and make the code give the one that the test expects"
    found = source.warning(function, RULE, f"`{name}` calls any two values equal", fix)
    if proof := _proof(equality, sources, suite):
        test, old, new = proof
        why = f"`{name}` lets {test.path}::{test.name} pass even if it expects {new} in place of {old}"
        fix = ways_out(fix, RULE, suite.dialect.reader.comment)
        yield replace(found, why=why, fix=fix, severity="error", end_line=last_line(function))
    elif equality.is_constant and not WILDCARD.search(equality.owner):
        yield found


def _proof(equality: Equality, sources: Sequence[Source], suite: Suite[P]) -> tuple[Test, str, str] | None:
    """Finds a test that passes with another expected value, and fails once this equality says no."""
    source, project = equality.source, suite.job.project
    names = callers(sources, [equality.owner, *(name_of(each) for one in sources for each in one.touched)])
    found = [(test, node) for test in suite.naming(names) if (node := _expected(test, equality, suite))]
    expected = dict(found[:MOST_TESTS])
    files = {}
    for path in {test.path for test in expected}:
        nodes = {node.range(): node for test, node in expected.items() if test.path == path}
        edits = [node.replace(_another(node.text())) for node in nodes.values()]
        files[path] = _edited(project.parse(path), project.tree.text(path), edits)
    cases = suite.run(expected, files) if expected else ()
    if not (still_passing := [test for test in expected if outcomes(test, cases) == {"passed"}]):
        return None
    refusals = [each.replace(equality.unequal) for each in source.results(equality.function)]
    cases = suite.run(still_passing, {source.path: _edited(source.root, source.text, refusals)})
    for test in still_passing:
        if "failed" in outcomes(test, cases):
            return test, brief(expected[test].text()), brief(_another(expected[test].text()))
    return None


def _edited(root: SgNode, text: str, edits: list[Edit]) -> bytes:
    """Returns the file with these edits. The root lacks the leading blank lines, so they are put back."""
    return (text[: text.index(root.text())] + root.commit_edits(edits)).encode()


def _expected(test: Test, equality: Equality, suite: Suite[P]) -> SgNode | None:
    """Finds a literal of what a test expects. A test of a wildcard, or of the equality itself, has none."""
    if any(map(WILDCARD.search, filter(str.isidentifier, test.body))):
        return None
    literals = find(suite.job.project.parse(test.path), equality.source.patterns.literals)
    own = [each for each in literals if test.line <= first_line(each) <= test.end_line]
    for check in test.checks:
        actual, *argument = re.split(named(r"\.NAME\(", name_of(equality.function)), check.actual, maxsplit=1)
        wanted = argument[0] if argument else check.expected if check.strictness == Strictness.EXACT else None
        if not wanted or re.fullmatch(
            named(r"\(?(new )?NAME((::new)? ?[({][^()]*[)}])?\)?", equality.owner), actual
        ):
            continue
        # A name stands for the last value of a case, or for what was assigned to it.
        assigned = re.search(named(r"\bNAME :?= ((\S+ ){1,6})", wanted.rstrip(")")), " ".join(test.body))
        spelled = values(wanted) or values(test.cases[0] if test.cases else "")[-1:]
        spelled = spelled or values(assigned[1] if assigned else "")[:1]
        alike = [each for each in own if spelled and values(each.text()) == spelled[:1]]
        if alike := [each for each in alike if first_line(each) == check.line] or alike:
            return alike[-1]
    return None


def _another(literal: str) -> str:
    if literal[0].isdigit():
        return re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), literal, count=1)
    return re.sub(r"""(["'`]+#*)$""", r"x\1", literal) if len(literal) > 2 else f"{literal[0]}x{literal[1]}"
