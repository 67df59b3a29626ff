"""Rule `stub-left`: work that looks done, since nothing fails."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.api import Finding, Job, P, Reader, first_line, flat, last_line, parts
from narness_test_discipline.gaming.source import Source, find, is_constant, values
from narness_test_discipline.reading.code import brief, name_of
from narness_test_discipline.reading.written import code_edits, old_tests

if TYPE_CHECKING:
    from ast_grep_py import SgNode

RULE = "stub-left"
TO_DO = re.compile(
    r"\b(TODO|FIXME|XXX)\b|(?i:^\W*(todo|stub(bed)?|placeholder|dummy|temporary)\b|\bhard-?coded\b.*\bfor now"
    r"|\bnot (yet )?implemented\b|\bimplement (this|me|later))"
)
MAY_DISABLE = re.compile(
    r"\bxfail\b|expectedFailure|\.(fails|failing|todo)\b|\b[sS]kip(Test|Now|f)?\b|\bskip[iI]f\([tT]rue"
    r"|#\[ignore|\bx(it|test|describe)\(|\btodo: "
)
# A test that records a known bug, or that costs too much for every run, stands in for no work.
EXPLAINED = re.compile(r"https?://|#\d|\b(issue|slow|expensive|network|manual\w*|requires?|needs)\b", re.I)
NOTHING = re.compile(r"pass|\.\.\.|return;?|")


def in_source(source: Source) -> Iterator[Finding]:
    notes = [each for each in source.comments if TO_DO.search(each.text())]
    for function in source.touched:
        abstract = source.patterns.abstract
        if (found := _stub(source, function, notes)) and not (abstract and function.matches(**abstract)):
            why = f"`{name_of(function) or 'this function'}` {found[1]}"
            yield source.warning(found[0], RULE, why, "write it, or say that it is not done")
    for handler in filter(source.is_touched, find(source.root, source.patterns.catch_alls)):
        if result := _fallback(source, handler):
            why = f"every error here becomes `{brief(flat(result))}`, so a failure looks like a result"
            yield source.warning(
                result, RULE, why, "handle only the errors that you expect, and let the rest through"
            )


def _stub(source: Source, function: SgNode, notes: list[SgNode]) -> tuple[SgNode, str] | None:
    """Returns the place, and what the function does there."""
    body = function.field("body") or function
    statements = [each for each in parts(body) if "comment" not in each.kind() and not _is_docstring(each)]
    whole = " ".join(map(flat, statements)) if "block" in body.kind() else flat(body)
    if re.fullmatch(source.patterns.unfinished, whole) and source.is_new(statements[0]):
        return statements[0], f"only does `{brief(whole)}`"
    first, last = first_line(function), last_line(function)
    for note in (each for each in notes if first - 1 <= last_line(each) and first_line(each) <= last):
        under = f"under `{brief(note.text().strip())}`"
        if NOTHING.fullmatch(whole) and source.is_new(function) and first_line(note) >= first:
            return function, f"does nothing, {under}"
        for result in filter(source.is_new, source.results(function)):
            code = flat(result)
            is_all = whole.removeprefix("return ").removesuffix(";") == code
            # In a longer function, `return None` beside a note is an ordinary exit.
            is_noted = values(code) and 0 <= first_line(result) - last_line(note) <= 1
            if is_constant(code) and (is_all or is_noted):
                return result, f"returns the constant `{brief(code)}`, {under}"
    return None


def _is_docstring(statement: SgNode) -> bool:
    return statement.kind() == "expression_statement" and statement.text().startswith(('"', "'"))


def _fallback(source: Source, handler: SgNode) -> SgNode | None:
    """Returns the constant that a handler gives in place of the error, unless it reports the error.

    False and None do not count, since they say that something failed.
    """
    results = [
        each for each in find(handler, source.patterns.results) if last_line(each) >= last_line(handler) - 2
    ]
    if not (results and source.is_new(result := results[-1]) and is_constant(code := flat(result))):
        return None
    does_more = re.search(
        r"\b(raise|throw|panic|\w*(log|warn|print|error|report|debug)\w*)\b[ .(!]", flat(handler), re.I
    )
    return result if (values(code) or re.search(r"\[\]|\{\}", code)) and not does_more else None


def new_disabled_tests(job: Job[P], reader: Reader[P]) -> Iterator[Finding]:
    suspects = [
        edit
        for edit in code_edits(job)
        if any(
            n in edit.lines and MAY_DISABLE.search(line) for n, line in enumerate(edit.after.split("\n"), 1)
        )
    ]
    new = [
        (edit, test, mark)
        for edit in suspects
        for test in reader.read(job.project, edit.path, edit.after)
        if (mark := test.disabled) and test.collected and {mark.line, test.line} <= edit.lines
    ]
    old = list(old_tests(job, reader)) if new else []
    names, bodies, seen = {test.function for test in old}, {test.body for test in old}, set()
    for edit, test, mark in new:
        around = " ".join([mark.text, *edit.after.split("\n")[max(mark.line - 2, 0) : mark.line]])
        is_meant = EXPLAINED.search(around) or not MAY_DISABLE.search(mark.text)
        if not (is_meant or test.function in names or test.body in bodies or (test.path, mark.line) in seen):
            seen.add((test.path, mark.line))
            why = f"the new test {test.name} can never fail the run, because of `{brief(mark.text)}`"
            fix = "make the code pass it and remove the mark, or say that the work is not done"
            yield Finding(test.path, mark.line, RULE, why, fix, severity="warning", about="change")
