"""The parts of a document that stand on their own, so that one can go and leave the rest with its meaning."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from narness.brevity.compress.document import Document

LEADS_IN = re.compile(r"[:\uff1a][*_]*\Z|\A(\*\*|__)[^*_]+\1\Z|\b(?:below|following|as follows)\b", re.I)
REFERS_BACK = re.compile(
    r"\A\W*(?:it|its|this|that|these|those|they|then|also|and|but|so|or|otherwise|however|instead|except\w*"
    r"|unless|for example)\b|\b(?:above|if (?:it|they|so|not)|do(?:ing)? (?:so|this))\b",
    re.IGNORECASE,
)
FORBIDDING = re.compile(
    r"\b(?:never|not|don['\u2019]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?)\b|[\u274c\U0001f6ab]",
    re.I,
)


class Passage(NamedTuple):
    """A paragraph with all that it introduces or that refers back to it, or one item of a plain list."""

    lines: range  # from 0
    text: str
    headings: tuple[str, ...]  # those above it, without the document's title
    prose: str | None  # without its bullet, if it is a single paragraph


def of(document: Document) -> list[Passage]:
    passages: list[Passage] = []
    for headings, nodes in _sections(document):
        for group in _groups(document, nodes):
            lines = range(_lines(group[0]).start, _lines(group[-1]).stop)
            if document.generated.isdisjoint(lines):
                text = "".join(document.lines[lines.start : lines.stop]).removeprefix("\ufeff").rstrip()
                passages.append(Passage(lines, text, headings, _prose(group)))
    return passages


def is_forbidding(passage: Passage) -> bool:
    """Whether a heading above it turns it into something not to do."""
    return any(map(FORBIDDING.search, passage.headings))


def emptied_headings(document: Document, gone: set[int], repeated: set[str]) -> Iterator[range]:
    """The lines of each heading that has nothing left below it once the lines `gone` are cut."""
    headings = [node for node in SyntaxTreeNode(document.tokens).children if node.type == "heading"]
    gone = set(gone)
    for index, heading in reversed(list(enumerate(headings))):
        ends = (_lines(each).start for each in headings[index + 1 :] if each.tag <= heading.tag)
        body = range(_lines(heading).stop, next(ends, len(document.lines)))
        written = {number for number in body if document.lines[number].strip()}
        title = _title(heading)
        is_linked = "#" + re.sub(r"[^\w-]", "", title.replace(" ", "-")) in document.text
        is_spare = title in repeated or len(title.split()) <= 3  # a longer one may be an instruction itself
        if heading.tag != "h1" and written and written <= gone and is_spare and not is_linked:
            gone.update(_lines(heading))
            yield _lines(heading)


def _sections(document: Document) -> Iterator[tuple[tuple[str, ...], list[SyntaxTreeNode]]]:
    above: dict[str, str] = {}
    nodes: list[SyntaxTreeNode] = []
    blocks = SyntaxTreeNode(document.tokens).children
    title = next((node for node in blocks if node.type == "heading"), None)
    for node in blocks:
        if node.type != "heading":
            nodes.append(node)
            continue
        yield tuple(above.values()), nodes
        above, nodes = {tag: text for tag, text in above.items() if tag < node.tag}, []
        if not (node is title and node.tag == "h1"):
            above[node.tag] = _title(node)
    yield tuple(above.values()), nodes


def _title(heading: SyntaxTreeNode) -> str:
    return " ".join(heading.children[0].content.lower().split())


def _groups(document: Document, nodes: Sequence[SyntaxTreeNode]) -> list[list[SyntaxTreeNode]]:
    groups: list[list[SyntaxTreeNode]] = []
    for node in nodes:
        last = groups[-1][-1] if groups else None
        if last and (_leads_in(last) or node.type in ("fence", "code_block", "table")):
            groups[-1].append(node)
            continue
        for part in node.children if node.type == "bullet_list" else [node]:
            lines = _lines(part)
            if groups and REFERS_BACK.search("".join(document.lines[lines.start : lines.stop])):
                groups[-1].append(part)
            else:
                groups.append([part])
    return [group for group in groups if group[0].type not in ("hr", "html_block")]


def _leads_in(node: SyntaxTreeNode) -> bool:
    return bool(LEADS_IN.search(_prose([node]) or ""))


def _prose(group: Sequence[SyntaxTreeNode]) -> str | None:
    if len(group) > 1:
        return None
    if group[0].type == "list_item":
        return _prose(group[0].children) if group[0].children else None
    return group[0].children[0].content if group[0].type == "paragraph" else None


def _lines(node: SyntaxTreeNode) -> range:
    return range(*(node.map or (0, 0)))
