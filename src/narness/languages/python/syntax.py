"""What a Python file does, apart from how it is written.

The tree is ast-grep's, since the project's Python may have syntax that narness's own lacks.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LAYOUT = frozenset({"comment", "line_continuation", "string_end", "(", ")", ",", ";"})
STRINGS = ("string", "concatenated_string")
SAME_KIND = {"expression_list": "tuple", "pattern_list": "tuple_pattern"}  # with and without brackets
END = ""


def behaviour(root: SgNode) -> list[str]:
    """The tree, flattened, without comments, docstrings, optional brackets or the style of quotes."""
    found: list[str] = []
    pending: list[tuple[SgNode | None, bool]] = [(root, False)]
    while pending:
        node, is_raw = pending.pop()
        if node is None:
            found.append(END)
        elif (kind := node.kind()) in LAYOUT or _is_docstring(node):
            continue
        elif kind == "string_start":
            found.append(node.text().lower().strip("u'\""))
        elif kind == "string_content":
            found.append(node.text() if is_raw else _plain_quotes(node.text()))
        elif kind == "format_specifier" or (node.is_leaf() and kind != "module"):
            found.append(node.text())
        else:
            children = node.children()
            if kind != "parenthesized_expression":
                found.append(SAME_KIND.get(kind, kind))
                pending.append((None, False))
            if kind == "subscript" and any(child.kind() == "," for child in children):
                found.append(",")  # a[1,] is not a[1]
            is_raw = kind == "string" and "r" in children[0].text().lower()
            pending.extend((child, is_raw) for child in reversed(children))
    return found


def _is_docstring(node: SgNode) -> bool:
    if node.kind() != "expression_statement":
        return False
    return all(child.kind() in STRINGS and not child.find(kind="interpolation") for child in node.children())


def _plain_quotes(content: str) -> str:
    return re.sub(r"\\(.)", lambda escape: escape[1] if escape[1] in "'\"" else escape[0], content)
