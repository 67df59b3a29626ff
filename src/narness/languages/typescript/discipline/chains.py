"""Chains such as `it.skip.each(rows)("title", body)` and `expect(a).not.toBe(b)`, taken apart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from narness.api import of_kind, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "generator_function")
LINKS = {"call_expression": "function", "member_expression": "object"}


@dataclass(frozen=True)
class Link:
    word: str
    calls: tuple[list[SgNode], ...] = ()  # the arguments of each call that follows the word

    @property
    def arguments(self) -> list[SgNode]:
        return self.calls[0] if self.calls else []


def chains(scope: SgNode) -> list[tuple[SgNode, list[Link]]]:
    """Each whole chain under a node."""
    found = scope.find_all(**of_kind(*LINKS))
    return [(node, links(node)) for node in found if not _is_continued(node)]


def links(node: SgNode) -> list[Link]:
    steps = []
    while head := _head(node):
        steps.append(node)
        node = head
    chain = [Link(node.text())]
    for step in reversed(steps):
        if step.kind() == "member_expression":
            chain.append(Link(text_of(step, "property")))
        else:
            given = step.field("arguments")
            arguments = [given] if given and given.kind() == "template_string" else parts(given)
            chain[-1] = Link(chain[-1].word, (*chain[-1].calls, arguments))
    return chain


def _head(node: SgNode) -> SgNode | None:
    return node.field(LINKS[node.kind()]) if node.kind() in LINKS else None


def _is_continued(node: SgNode) -> bool:
    head = _head(parent) if (parent := node.parent()) else None
    return head is not None and head.range() == node.range()
