"""A script that reads what coverage.py recorded, under the project's settings, and writes it as JSON.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import ast
import io
import json
import os
import sys
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import coverage
from coverage.files import prep_patterns
from coverage.results import should_fail_under
from narness_functions import lines_of

REQUEST = json.loads(Path(os.environ["NARNESS_COVERAGE"]).read_text())
NOT_CODE = (tokenize.ENCODING, tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT)
STUB_DECORATORS = {
    "abstractmethod",
    "abstractproperty",
    "abstractclassmethod",
    "abstractstaticmethod",
    "overload",
}


def main() -> None:
    meter: Any = coverage.Coverage(config_file=REQUEST["settings"] or False, source=REQUEST["source"])
    meter.combine()
    report = tool_report(meter)
    files = {
        os.path.abspath(file): (lines["executed_lines"], lines["missing_lines"])
        for file, lines in report["files"].items()
    }
    for file in REQUEST["changed"]:
        files[file] = ([], []) if is_omitted(meter, file) else changed_file(meter, file)
    total, precision = report["totals"]["percent_covered"], meter.get_option("report:precision")
    needed = float(REQUEST["fail_under"] or meter.get_option("report:fail_under"))
    unmet = needed if should_fail_under(total, needed, precision) else None
    Path(sys.argv[1]).write_text(json.dumps({"files": files, "total": total, "unmet": unmet}))


def tool_report(meter: Any) -> Any:
    file = sys.argv[1] + ".raw"
    if REQUEST["counted"] == [] or not meter.get_data().measured_files():
        return {"files": {}, "totals": {"percent_covered": 0}}
    meter.json_report(REQUEST["counted"], outfile=file, ignore_errors=True)
    return json.loads(Path(file).read_text())


def is_omitted(meter: Any, file: str) -> bool:
    # Renamed in coverage.py 7.
    matcher = getattr(coverage.files, "GlobMatcher", None) or vars(coverage.files)["FnmatchMatcher"]
    patterns = [*(meter.get_option("run:omit") or []), *(meter.get_option("report:omit") or [])]
    return bool(patterns and matcher(prep_patterns(patterns)).match(file))


def changed_file(meter: Any, file: str) -> tuple[list[int], list[int]]:
    """coverage.py knows a statement by its first line, but an edit may touch only a later one."""
    with suppress(coverage.CoverageException, SyntaxError, tokenize.TokenError):
        _, statements, _, missing, _ = meter.analysis2(file)
        spans = logical_lines(file)
        covered, missed = (
            [line for first in firsts for line in spans.get(first, [first])]
            for firsts in (set(statements) - set(missing), missing)
        )
        exempt = {
            line
            for node in ast.walk(ast.parse(Path(file).read_bytes()))
            for statement in never_run(node)
            for line in lines_of(statement)
        }
        return covered, [line for line in missed if line not in exempt]
    return [], list(range(1, len(Path(file).read_bytes().splitlines()) + 1))  # what does not parse never ran


def never_run(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements at a node that no test is meant to reach."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        if not STUB_DECORATORS.isdisjoint(map(name_of, node.decorator_list)):
            yield from node.body
    elif isinstance(node, ast.ClassDef) and "Protocol" in map(name_of, node.bases):
        methods = (each for each in node.body if isinstance(each, (ast.FunctionDef, ast.AsyncFunctionDef)))
        yield from (each for method in methods for each in method.body if isinstance(each, ast.Pass))
    elif isinstance(node, ast.If):
        if name_of(node.test) == "TYPE_CHECKING" or is_main_guard(node.test):
            yield from node.body
    elif isinstance(node, ast.stmt) and is_placeholder(node):
        yield node


def is_main_guard(test: ast.expr) -> bool:
    if not (isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq)):
        return False
    sides = (test.left, *test.comparators)
    return {name_of(each) or getattr(each, "value", None) for each in sides} == {"__name__", "__main__"}


def is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return name_of(node.exc) == "NotImplementedError"
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and not node.test.value
    if isinstance(node, (ast.Expr, ast.Return)):
        return name_of(node.value) == "assert_never" or getattr(node.value, "value", None) is Ellipsis
    return False


def name_of(node: ast.AST | None) -> str:
    """The last name in `a.b`, `a.b()` or `a.b[c]`."""
    if isinstance(node, ast.Call):
        return name_of(node.func)
    if isinstance(node, ast.Subscript):
        return name_of(node.value)
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def logical_lines(file: str) -> dict[int, set[int]]:
    spans = {}
    lines: set[int] = set()
    for token in tokenize.tokenize(io.BytesIO(Path(file).read_bytes()).readline):
        if token.type == tokenize.NEWLINE and lines:
            spans[min(lines)], lines = lines, set()
        elif token.type not in NOT_CODE:
            lines.update(range(token.start[0], token.end[0] + 1))
    return spans


if __name__ == "__main__":
    main()
