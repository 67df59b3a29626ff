"""Reading the tests of TypeScript and JavaScript, as vitest, jest, mocha and node:test declare them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from narness.api import (
    HelperCall,
    Mark,
    Reader,
    Routine,
    Sign,
    Test,
    filled,
    first_line,
    last_line,
    parts,
    text_of,
    tokens,
)
from narness.languages.typescript.discipline.blocks import Block, blocks, looped_over
from narness.languages.typescript.discipline.chains import FUNCTIONS
from narness.languages.typescript.discipline.flow import routine_of
from narness.languages.typescript.discipline.signs import signs
from narness.languages.typescript.project import TypeScriptProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

HOOK = re.compile(r"((t|test)\.)?(before|after)(Each|All)?|setup|teardown|suite(Setup|Teardown)")


class TypeScriptReader(Reader[TypeScriptProject]):
    language = "typescript"
    comment = "//"

    def tests(self, project: TypeScriptProject, path: str, text: str) -> list[Test]:
        if not (project.is_test(path) or "import.meta.vitest" in text):
            return []
        root = project.parse(path, text)
        helpers = dict(_helpers(root))
        declared = {block.node.range(): block for block in blocks(root)}

        @cache
        def lookup(name: str) -> Routine | None:
            return routine_of(helpers[name]) if name in helpers else None

        hooks = defaultdict(list)  # by the scope that holds them
        for statement in filter(_hook, root.find_all(kind="expression_statement")):
            hooks[_span(statement.ancestors()[0])].append(_hook_name(statement))

        found = []
        for block in declared.values():
            if block.is_test:
                calls = (each.range() for each in block.node.ancestors() if each.kind() == "call_expression")
                around = [declared[span] for span in calls if span in declared]
                own = [name for scope in block.node.ancestors() for name in hooks.get(_span(scope), ())]
                found.append(filled(_test(path, [*reversed(around), block]), _routine(block, own), lookup))
        return _out_of_focus(found)

    def signs(self, project: TypeScriptProject, path: str, text: str) -> Iterator[Sign]:
        return signs(project, path, text)


def _test(path: str, nest: Sequence[Block]) -> Test:
    """`nest` is the test's block, after those around it."""
    node, function = nest[-1].node, nest[-1].function
    body = function.field("body") if function else None
    loops = [*node.ancestors(), *(body.find_all(kind="for_in_statement") if body else ())]
    name, pattern = "::".join(each.title for each in nest), "::".join(each.pattern for each in nest)
    return Test(
        path,
        name,
        first_line(node),
        last_line(node),
        marks=tuple(mark for each in nest for mark in each.marks),
        cases=(
            *(case for each in nest for case in each.cases),
            *(row for each in loops for row in looped_over(each)),
        ),
        body=tuple(token for token in tokens(body or nest[-1].arguments[-1]) if token != ";"),
        pattern=None if pattern == re.escape(name) else pattern,
    )


def _routine(block: Block, hooks: Sequence[str]) -> Routine:
    """With the hooks that run around it. A body that is made elsewhere is a call."""
    routine = routine_of(block.function) if block.function else Routine()
    line = first_line(block.node)
    for each in () if block.function else block.arguments[1:]:
        routine.calls.append(HelperCall(text_of(each, "function") or each.text(), line, for_effect=True))
    routine.calls += [HelperCall(name, line) for name in hooks]
    return routine


def _span(node: SgNode) -> object:
    return node.kind(), node.range()


def _helpers(root: SgNode) -> Iterator[tuple[str, SgNode]]:
    for function in root.find_all(any=[{"kind": kind} for kind in FUNCTIONS]):
        owner = function if function.kind() == "function_declaration" else function.ancestors()[0]
        if name := text_of(owner, "name"):
            yield name, function
    for statement in root.find_all(kind="expression_statement"):
        if hook := _hook(statement):
            yield _hook_name(statement), hook


def _hook(statement: SgNode) -> SgNode | None:
    if statement.kind() != "expression_statement":
        return None
    call = parts(statement)[0]
    callee = call.field("function")
    arguments = parts(call.field("arguments")) if callee and HOOK.fullmatch(callee.text()) else []
    return next((each for each in arguments if each.kind() in FUNCTIONS), None)


def _hook_name(statement: SgNode) -> str:
    return f"the hook at {statement.range().start.index}"


def _out_of_focus(tests: list[Test]) -> list[Test]:
    """One `.only` skips all else in its file."""
    focus = [next((mark for mark in test.marks if mark.kind == "focus"), None) for test in tests]
    if not (first := next(filter(None, focus), None)):
        return tests
    skip = Mark("skip", first.text, first.line, first.conditional)
    return [
        test if own else replace(test, marks=(*test.marks, skip))
        for test, own in zip(tests, focus, strict=True)
    ]
