"""The `describe` and `it` calls of a file: their titles, marks and cases."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from narness.api import Mark, first_line, flat, parts, text_of, truth
from narness.languages.typescript.discipline.chains import FUNCTIONS, Link, chains, links

if TYPE_CHECKING:
    from ast_grep_py import SgNode

OPENER = re.compile(r"([xf]?)(?:(it|test|specify)|describe|suite|context)")
MARKS: dict[str, Literal["skip", "xfail", "focus"]] = {
    **dict.fromkeys(("x", "skip", "todo", "fixme", "skipIf", "runIf"), "skip"),
    **dict.fromkeys(("fails", "failing", "fail", "expectFailure"), "xfail"),
    **dict.fromkeys(("f", "only"), "focus"),
}
GROUPS = ("describe", "suite")
TABLES = ("each", "for")
MODIFIERS = {*MARKS, *TABLES, "concurrent", "sequential", "shuffle", "serial", "parallel", *GROUPS, "it"}
LIMITS = ("timeout", "slow", "retries")  # as in mocha's `it("title", body).timeout(500)`
PLACEHOLDER = re.compile(r"%[a-zA-Z#$]|\$[\w.]+")


@dataclass(frozen=True)
class Block:
    node: SgNode
    chain: list[Link]
    is_test: bool

    @property
    def arguments(self) -> list[SgNode]:
        return self.chain[-1].calls[-1]

    @property
    def title(self) -> str:
        title = self.arguments[0]
        return title.text()[1:-1] if "string" in title.kind() else flat(title)

    @property
    def pattern(self) -> str:
        """A regular expression for its title at run time."""
        title = self.arguments[0]
        pieces = parts(title) if "string" in title.kind() else [title]
        has_table = any(link.word in TABLES for link in self.chain)
        written = "".join(each.text() if each.kind() == "string_fragment" else "\0" for each in pieces)
        fixed = re.split("\0+", PLACEHOLDER.sub("\0", written) if has_table else written)
        return ".*".join(map(re.escape, fixed))

    @property
    def function(self) -> SgNode | None:
        return next((each for each in self.arguments[1:] if each.kind() in FUNCTIONS), None)

    @property
    def marks(self) -> Iterator[Mark]:
        first, *rest = self.chain
        line, written = first_line(self.node), ".".join(link.word for link in self.chain)
        if first.word[0] in MARKS:
            yield Mark(MARKS[first.word[0]], written, line)
        elif self.is_test and not self.arguments[1:]:
            yield Mark("skip", flat(self.node), line)
        for link in rest:
            holds = truth(link.arguments[0]) if link.word.endswith("If") and link.arguments else True
            if link.word in MARKS and holds is not (link.word == "runIf"):
                yield Mark(MARKS[link.word], written, line, conditional=holds is None)
        for option in (
            pair for each in self.arguments[1:] if each.kind() == "object" for pair in parts(each)
        ):
            key, value = text_of(option, "key"), option.field("value")
            if key in MARKS and value and (holds := value.kind() == "string" or truth(value)) is not False:
                yield Mark(MARKS[key], flat(option), line, conditional=holds is None)

    @property
    def cases(self) -> Iterator[str]:
        for link in self.chain:
            if link.word in TABLES and link.arguments:
                yield from rows(link.arguments[0])


def blocks(root: SgNode) -> Iterator[Block]:
    for node, chain in chains(root):
        while chain[1:] and chain[-1].word in LIMITS and chain[-2].calls:
            chain.pop()
        if [link.word for link in chain[1:]] == ["test"] and _is_context(chain[0].word, node):
            chain.pop(0)  # a subtest
        opener, words = OPENER.fullmatch(chain[0].word), {link.word for link in chain[1:]}
        if opener and words <= MODIFIERS and chain[-1].calls and (arguments := chain[-1].calls[-1]):
            # A bare `test.skip("why")` or `test.skip(condition, "why")` within a test is a statement of it.
            has_body = any("string" not in each.kind() for each in arguments[1:])
            if has_body or ("string" in arguments[0].kind() and words <= {"todo"}):
                yield Block(node, chain, is_test=bool(opener[2]) and words.isdisjoint(GROUPS))


def _is_context(name: str, node: SgNode) -> bool:
    """Whether a name is the first parameter of a test around the node, and not, say, a regular expression."""
    for function in (each for each in node.ancestors() if each.kind() in FUNCTIONS):
        first = function.field("parameter") or next(iter(parts(function.field("parameters"))), None)
        if first and (text_of(first, "pattern") or first.text()) == name:
            call = function.ancestors()[1]
            return any(link.word in ("test", "it") for link in links(call))
    return False


def looped_over(node: SgNode) -> Iterator[str]:
    """The rows of a `for ... of` or a `forEach`."""
    table = node.field("right") if node.kind() == "for_in_statement" else None
    callee = node.field("function")
    if callee and links(callee)[-1].word == "forEach":
        table = callee.field("object")
    return rows(table) if table else iter(())


def rows(table: SgNode, followed: tuple[str, ...] = ()) -> Iterator[str]:
    """`followed` are the names that led here, which may be defined by one another."""
    if table.kind() == "template_string":
        yield from [" ".join(line.split()) for line in table.text()[1:-1].split("\n") if line.strip()][1:]
    elif table.kind() in ("array", "object"):
        yield from map(flat, parts(table))
    elif table.kind() in ("as_expression", "satisfies_expression"):
        yield from rows(parts(table)[0], followed)
    elif text_of(table, "function") == "Object.entries":
        yield from (row for each in parts(table.field("arguments")) for row in rows(each, followed))
    elif table.kind() == "identifier" and table.text() not in followed and (value := _value_of(table)):
        yield from rows(value, (*followed, table.text()))


def _value_of(name: SgNode) -> SgNode | None:
    statements = (each for scope in name.ancestors() for each in scope.children())
    declarators = (
        part for each in statements if each.kind() == "lexical_declaration" for part in parts(each)
    )
    return next((each.field("value") for each in declarators if text_of(each, "name") == name.text()), None)
