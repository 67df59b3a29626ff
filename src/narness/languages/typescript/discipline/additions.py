"""What may be added to a file of tests without changing what its other tests do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from narness.api import of_kind, parts, text_of
from narness.languages.typescript.discipline.blocks import blocks
from narness.languages.typescript.discipline.chains import FUNCTIONS

if TYPE_CHECKING:
    from ast_grep_py import SgNode

REACHES_OUT = re.compile(
    r"\b(only|fit|fdescribe|(before|after)(Each|All)?|process|global|globalThis|prototype|delete|eval|require"
    r"|Reflect|defineProperty|defineProperties|assign|extend|mock\w*|stub\w*|sinon|nock|addEqualityTesters"
    r"|addSnapshotSerializer)\b|\b(vi|vitest|jest)\s*[.\[](?!fn\b)|@(vitest|jest)-"
)
TYPES = ("type_alias_declaration", "interface_declaration")
VARIABLES = ("lexical_declaration", "variable_declaration")
RUNS = of_kind("call_expression", "new_expression", "await_expression")


def defined_by(node: SgNode) -> list[str] | None:
    parent = node.ancestors()[0]
    if node.kind() == "import_specifier":
        return [text_of(node, "alias") or text_of(node, "name")]
    known = list(blocks(node.get_root().root()))
    groups = [each.function.field("body") for each in known if each.function and not each.is_test]
    if parent.kind() != "program" and parent not in groups:
        return None
    if node.kind() == "expression_statement":
        return [] if any(each.node == parts(node)[0] for each in known) else None
    if node.kind() == "import_statement":  # one that binds no name is there for what it does
        return [each.text() for each in node.find_all(kind="identifier")] or None
    if node.kind() in (*TYPES, "function_declaration"):
        return [text_of(node, "name")]
    if node.kind() in VARIABLES and all(map(_is_plain, parts(node))):
        return [text_of(each, "name") for each in parts(node)]
    return None


def _is_plain(declarator: SgNode) -> bool:
    value = declarator.field("value")
    runs_nothing = not value or value.kind() in FUNCTIONS or not value.find(**RUNS)
    return runs_nothing and text_of(declarator, "name").isidentifier()
