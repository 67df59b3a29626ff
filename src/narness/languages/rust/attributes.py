"""Reading Rust's attributes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from narness.api import first_line

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PREAMBLE = ("attribute_item", "inner_attribute_item", "line_comment", "block_comment", "{")
PIECE = re.compile(r'"(?:\\.|[^"\\])*"|.', re.S)


def attributes(node: SgNode) -> list[tuple[str, int]]:
    """Those before a node or at the top of its contents: each without its brackets, and its line."""
    items = []
    before = node.prev()
    while before and before.kind() in PREAMBLE:
        items += [before] if before.kind() == "attribute_item" else []
        before = before.prev()
    child = node.child(0)
    while child and child.kind() in PREAMBLE:
        items += [child] if child.kind() == "inner_attribute_item" else []
        child = child.next()
    return [(" ".join(item.text().split()).lstrip("#! ")[1:-1].strip(), first_line(item)) for item in items]


def split(text: str) -> tuple[str, list[str]]:
    """`name(a, b(c, d))` as its name and its two arguments."""
    name, _, rest = text.partition("(")
    arguments, depth = [""], 0
    for piece in PIECE.findall(rest[:-1]):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += piece
    return name.partition("=")[0].strip(), [each.strip() for each in arguments if each.strip()]


def evaluate(predicate: str, option: Callable[[str], bool | None]) -> bool | None:
    """What a `cfg` predicate comes to, given what each option does. None if that is not known."""
    name, parts = split(predicate)
    known = [evaluate(each, option) for each in parts]
    if name == "not" and known:
        return None if known[0] is None else not known[0]
    if name in ("any", "all"):
        decisive = name == "any"
        if decisive in known or any(f"not({each})" in parts for each in parts):
            return decisive
        return None if None in known else not decisive
    return option(predicate)
