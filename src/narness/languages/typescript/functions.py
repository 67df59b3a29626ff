"""A file's functions, under the names by which V8 knows them."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from narness.api import text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

DECLARATIONS = ("function_declaration", "generator_function_declaration")
EXPRESSIONS = ("arrow_function", "function_expression", "generator_function")
# What gives its name to a function that has none, and the field that holds that name.
NAMING = {
    "variable_declarator": "name",
    "pair": "key",
    "public_field_definition": "name",
    "field_definition": "property",
    "assignment_expression": "left",
}


def named_functions(root: SgNode) -> dict[str, list[SgNode]]:
    """The outermost ones. An anonymous function belongs to the code around it."""
    found = defaultdict(list)
    end = 0
    for node in root.find_all(
        any=[{"kind": kind} for kind in (*DECLARATIONS, *EXPRESSIONS, "method_definition")]
    ):
        if (
            node.range().start.index >= end
            and (name := _name(node)).lstrip("#").replace("$", "_").isidentifier()
        ):
            found[name].append(node)
            end = node.range().end.index
    return dict(found)


def _name(function: SgNode) -> str:
    parent, *above = function.ancestors()
    name = text_of(function, "name")
    if name == "constructor" and parent.kind() == "class_body":
        return text_of(above[0], "name")
    return name or (
        text_of(parent, NAMING[parent.kind()]).rpartition(".")[2] if parent.kind() in NAMING else ""
    )
