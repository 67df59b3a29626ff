"""Source code as syntax trees, through ast-grep."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode


@lru_cache(maxsize=16)  # a large file's tree takes megabytes
def parse(text: str, grammar: str) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(text, grammar).root()


def first_line(node: SgNode) -> int:
    return node.range().start.line + 1


def last_line(node: SgNode) -> int:
    end = node.range().end
    return end.line + 1 if end.column else max(end.line, first_line(node))


def tokens(root: SgNode) -> list[str]:
    """The code under a node, without its comments, its layout or the commas that formatters add."""
    found: list[str] = []
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.kind()
        if "comment" in kind:
            continue
        if node.is_leaf() or "string" in kind:
            if kind in (")", "]", "}") and found[-1:] == [","]:
                found.pop()
            found.append(node.text())
        else:
            pending.extend(reversed(node.children()))
    return [token for token in found if token]


parse_code = parse  # its name in `narness.api`
