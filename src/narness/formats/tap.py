"""The Test Anything Protocol, with nested tests."""

import re
from textwrap import dedent

from narness.formats.records import TestResult

# A result, with the YAML or the comments that follow it.
RESULT = re.compile(
    r"^( *)(not )?ok\b *(\d*)(?: *- )? *(.*)\n(?: +---\n((?:.*\n)*?) +\.\.\.$|((?: *#(?! Subtest).*\n)*))",
    re.M,
)
DIRECTIVE = re.compile(r"(?<!\\)# *(skip|todo)", re.I)
PLAN = re.compile(r"^1\.\.(\d+)", re.M)
BAIL_OUT = re.compile(r"^ *Bail out!.*", re.M)
# Bare, or as the first frame of a stack.
PLACE = re.compile(r"(?:.*? \((?=.*\)$))?(?:file://)?(.+?):(\d+)(?::\d+)?\)?")


def is_tap(text: str) -> bool:
    return bool(re.search(r"^(TAP version \d+|1\.\.\d+)$", text, re.M) and RESULT.search(f"{text}\n"))


def read_tap(text: str) -> list[TestResult]:
    """The innermost tests, and a group that failed though none of its tests did."""
    results: list[tuple[int, TestResult]] = []  # each with its depth
    outermost = 0
    for indent, failed, number, title, block, comments in RESULT.findall(f"{text}\n"):
        result = _result(title or f"test {number}", block, comments, failed=bool(failed))
        inner: list[TestResult] = []
        while results and results[-1][0] > len(indent):
            inner.append(results.pop()[1])
        named = [each._replace(name=f"{result.name}::{each.name}") for each in reversed(inner)]
        if not inner or (result.outcome == "failed" and all(each.outcome != "failed" for each in inner)):
            named.append(result)
        results += ((len(indent), each) for each in named)
        outermost += not indent
    planned = PLAN.search(text)
    if stop := BAIL_OUT.search(text):
        raise ValueError(f"the run was cut short: {stop[0].strip()}")
    if not planned or int(planned[1]) != outermost:
        raise ValueError(f"it has {outermost} results, and plans {planned[1] if planned else 'none'}")
    return [result for _, result in results]


def _result(title: str, block: str, comments: str, *, failed: bool) -> TestResult:
    name = re.sub(r"\\(.)", r"\1", re.split(r"(?<!\\) ?#", title)[0]).strip()
    if DIRECTIVE.search(title):
        return TestResult(name, "skipped")
    if not failed:
        return TestResult(name, "passed")
    import yaml

    try:
        said = yaml.safe_load(dedent(block))
    except yaml.YAMLError:
        said = None
    if not isinstance(said, dict):
        return TestResult(name, "failed", dedent(block) or re.sub(r"(?m)^ *# ?", "", comments))
    summary = str(said.get("error") or said.get("message") or "").strip()
    values = [f"{key}: {said[key]}" for key in ("expected", "actual", "stack") if key in said]
    if isinstance(details := said.get("details"), dict):  # ava's
        values += (f"{key}\n{value}" for key, value in details.items())
    place = PLACE.fullmatch(str(said.get("location") or said.get("at")).partition("\n")[0])
    path, line = (place[1], int(place[2])) if place else ("", 0)
    return TestResult(name, "failed", "\n".join([summary, *values]), path, line)
