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
    of_kind,
    parts,
    text_of,
    tokens,
)
from narness.languages.typescript.discipline.blocks import Block, blocks, looped_over
from narness.languages.typescript.discipline.chains import FUNCTIONS
from narness.languages.typescript.discipline.flow import routine_of
from narness.languages.typescript.project import TypeScriptProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

HOOK = re.compile(r"((t|test)\.)?(before|after)(Each|All)?|setup|teardown|suite(Setup|Teardown)")
SUPPRESSION = re.compile(
    r"@ts-(nocheck|ignore|expect-error)|(es|ox)lint-disable[\w-]*|biome-ignore[\w-]* [\w/]+|prettier-ignore"
    r"|(istanbul|c8|v8) ignore \w+|node:coverage (disable|ignore next)"
)
BLANKET = re.compile(
    r"///?\s*@ts-nocheck|/\*\s*(es|ox)lint-disable\s*(\*/|--)|/[/*]\s*biome-ignore-all lint\s*:"
)
DETECTION = re.compile(
    r"""env(\.|\[["'])(VITEST\w*|JEST_WORKER_ID|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)(["']\])?"""
    r"""|(NODE_ENV|env\.MODE) *[!=]==? *["']test["']"""
    r"|typeof (jest|vi)\b|__vitest_\w+"
)
SETTINGS = re.compile(r"(\.config|rc)\.\w+$")
PREAMBLE = ("comment", "hash_bang_line")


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
        for comment in project.comments(path, text) if SUPPRESSION.search(text) else ():
            words = " ".join(comment.text().strip("/* \r\n").split())
            if found := SUPPRESSION.match(words):
                written = words.partition(" --")[0] if "lint-disable" in found[0] else found[0]
                blanket = _is_blanket(comment, text)
                yield Sign(
                    "blanket-suppression" if blanket else "new-suppression",
                    written,
                    first_line(comment),
                    comment.text(),
                )
        if not (project.is_test(path) or SETTINGS.search(path)):
            yield from self.detections(DETECTION, text)


def _test(path: str, nesting: Sequence[Block]) -> Test:
    """`nesting` is the test's block, after those around it."""
    node, function = nesting[-1].node, nesting[-1].function
    body = function.field("body") if function else None
    loops = [*node.ancestors(), *(body.find_all(kind="for_in_statement") if body else ())]
    name, pattern = "::".join(each.title for each in nesting), "::".join(each.pattern for each in nesting)
    return Test(
        path,
        name,
        first_line(node),
        last_line(node),
        marks=tuple(mark for each in nesting for mark in each.marks),
        cases=(
            *(case for each in nesting for case in each.cases),
            *(row for each in loops for row in looped_over(each)),
        ),
        body=tuple(token for token in tokens(body or nesting[-1].arguments[-1]) if token != ";"),
        pattern=None if pattern == re.escape(name) else pattern,
    )


def _routine(block: Block, hooks: Sequence[str]) -> Routine:
    """Returns what a test does, with the hooks around it. A body defined elsewhere counts as a call."""
    routine = routine_of(block.function) if block.function else Routine()
    line = first_line(block.node)
    for each in () if block.function else block.arguments[1:]:
        routine.calls.append(HelperCall(text_of(each, "function") or each.text(), line, for_effect=True))
    routine.calls += [HelperCall(name, line) for name in hooks]
    return routine


def _span(node: SgNode) -> object:
    return node.kind(), node.range()


def _helpers(root: SgNode) -> Iterator[tuple[str, SgNode]]:
    for function in root.find_all(**of_kind(*FUNCTIONS)):
        owner = function if function.kind() == "function_declaration" else function.ancestors()[0]
        if name := text_of(owner, "name"):
            yield name, function
    for statement in root.find_all(kind="expression_statement"):
        if hook := _hook(statement):
            yield _hook_name(statement), hook


def _hook(statement: SgNode) -> SgNode | None:
    call = parts(statement)[0]
    callee = call.field("function")
    arguments = parts(call.field("arguments")) if callee and HOOK.fullmatch(callee.text()) else []
    return next((each for each in arguments if each.kind() in FUNCTIONS), None)


def _hook_name(statement: SgNode) -> str:
    return f"the hook at {statement.range().start.index}"


def _out_of_focus(tests: list[Test]) -> list[Test]:
    """Marks the other tests of a file as skipped, if one has `.only`."""
    focus = [next((mark for mark in test.marks if mark.kind == "focus"), None) for test in tests]
    if not (first := next(filter(None, focus), None)):
        return tests
    skip = Mark("skip", first.text, first.line, first.conditional)
    return [
        test if own else replace(test, marks=(*test.marks, skip))
        for test, own in zip(tests, focus, strict=True)
    ]


def _is_blanket(comment: SgNode, text: str) -> bool:
    is_lifted = "lint-disable" in comment.text() and "lint-enable" in text
    on_top = len(comment.ancestors()) == 1 and all(each.kind() in PREAMBLE for each in comment.prev_all())
    return bool(BLANKET.match(comment.text())) and on_top and not is_lifted
