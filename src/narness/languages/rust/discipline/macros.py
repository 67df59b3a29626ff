"""Tests that a `macro_rules!` of the same file writes, one for each call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from narness.api import Mark, first_line

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# `($name:ident ...) => { #[test] fn $name() ... }`, without white space
WRITES_A_TEST = re.compile(r"[(\[{]\$(\w+):ident.*?((?:#\[[^\]]*\])+)(?:async)?fn\$\1\(")
IGNORE = re.compile(r"#\[ignore\b[^\]]*\]")


class MacroTest(NamedTuple):
    name: str
    call: SgNode  # the whole statement, since attributes stand before that
    definition: SgNode
    marks: tuple[Mark, ...]


def macro_tests(root: SgNode) -> Iterator[MacroTest]:
    for definition in root.find_all(kind="macro_definition"):
        rules = [each for each in definition.children() if each.kind() == "macro_rule"]
        written = WRITES_A_TEST.match("".join(rules[0].text().split())) if len(rules) == 1 else None
        if written and re.search(r"\btest[\](]", written[2]):
            marks = tuple(Mark("skip", text, first_line(definition)) for text in IGNORE.findall(written[2]))
            for call, arguments in _calls(definition):
                if (name := arguments.child(1)) and name.kind() == "identifier":
                    yield MacroTest(name.text(), call, definition, marks)


def _calls(definition: SgNode) -> Iterator[tuple[SgNode, SgNode]]:
    """Those in its scope, which ends with its module or at another macro of its name."""
    name = (definition.field("name") or definition).text()
    for item in definition.next_all():
        if item.kind() == "macro_definition" and (item.field("name") or item).text() == name:
            return
        for call in item.find_all(kind="macro_invocation"):
            if (call.field("macro") or call).text() == name:
                holder = call.ancestors()[0]
                yield holder if holder.kind() == "expression_statement" else call, call.children()[-1]
