"""Telling an edit that only adds tests from one that may change what the old tests do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from narness.api import Dialect, P, tokens

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PREAMBLE = re.compile("comment|^attribute_item")
WRITES = "assignment|^(update_expression|inc_statement|dec_statement)$"


class Piece(NamedTuple):
    """A node with the comments and attributes above it, which tools may obey."""

    preamble: str
    node: SgNode


def only_adds(project: P, dialect: Dialect[P], path: str, before: str, after: str) -> bool:
    """Whether all of the old code is still there, and the rest only defines new names and affects nothing."""
    old, new = project.parse(path, before), project.parse(path, after)
    if not dialect.reaches_out or new.find(kind="ERROR") or (added := _inserted(old, new)) is None:
        return False
    taken = set(tokens(old))
    for preamble, node in added:
        names = dialect.defined_by(node, is_new_file=not before)
        if names is None or not taken.isdisjoint(names):
            return False
        if dialect.reaches_out.search(f"{preamble}\n{node.text()}") or _writes_outside(dialect, node):
            return False
    return True


def _inserted(old: SgNode, new: SgNode) -> list[Piece] | None:
    """What was put into a node, at any depth. None if something was also changed, moved or taken out."""
    added, rest = [], list(_pieces(new))
    for piece in _pieces(old):
        if not (found := _successor(piece, rest)):
            return None
        at, inner = found
        added += [*rest[:at], *inner]
        rest = rest[at + 1 :]
    return added + rest


def _successor(old: Piece, pieces: list[Piece]) -> tuple[int, list[Piece]] | None:
    """The place of the piece that an old one has become, and what was put into it."""
    alike = [
        (at, node)
        for at, (preamble, node) in enumerate(pieces)
        if (preamble, node.kind()) == (old.preamble, old.node.kind())
    ]
    for at, node in alike:
        if node.text() == old.node.text():
            return at, []
    grown = ((at, inner) for at, node in alike if (inner := _inserted(old.node, node)))
    return next(grown, None)


def _pieces(parent: SgNode) -> Iterator[Piece]:
    preamble = ""
    for node in parent.children():
        if PREAMBLE.search(node.kind()) and node.next():
            preamble += node.text()
        elif node.text().strip() not in ("", ","):
            yield Piece(preamble, node)
            preamble = ""


def _writes_outside(dialect: Dialect[P], added: SgNode) -> bool:
    """Whether it assigns to anything but a variable of its own. A member may be anybody's."""
    pending = [added]
    for node in pending:  # grows as it is read
        pending += node.children()
        if re.search(WRITES, node.kind()) and "pattern" not in node.kind():
            target = next(each for each in node.children() if each.is_named())
            names = [each for each in tokens(target) if each not in ("(", ")", ",", "_")]
            if not all(name.isidentifier() and dialect.is_local(name, added.text()) for name in names):
                return True
    return False
