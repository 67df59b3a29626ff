"""All that a shorter version of a document, written by somebody else, has to keep."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from narness.brevity.compress import prohibitions
from narness.brevity.compress.document import Document
from narness.brevity.compress.loaded import IMPORT

PROGRAMS = (
    "npm|npx|pnpm|yarn|bun|deno|pip3?|pipx|uv|uvx|poetry|pytest|ruff|mypy|tox|cargo|git|gh|docker|kubectl|mvn"
    "|gradle|dotnet|narness"
)
USUAL_FOLDERS = ("src", "lib", "app", "apps", "packages", "docs", "test", "tests", "scripts", "bin", "origin")
UNITS = r"%|[kmgt]i?b\b|ms\b|px\b|(?:second|minute|hour|day|week|month|year)s?\b"
# What prose holds without marking it up. The first that matches takes the text.
IN_PROSE = {
    "link": r"\b[a-z][a-z+]*://[^\s<>]*[^\s<>.,;:!?)\]'\"]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "command": rf"(?:(?<=\b[Rr]un )(?:make|just|go|python3?|node)|(?<![\w./-])(?:{PROGRAMS}))"
    r"(?: (?:run|exec|compose))?"
    r"(?: (?!(?:and|or|to|for|the|a|an|is|are|in|on|with|before|after|if|when|as)\b)"
    r"[a-z][\w:-]*(?![\w./-]*[./]\w))?(?: --?[a-z][\w=-]*)*(?![\w/-])|(?<![\w-])--?[a-z][\w=-]*",
    "path": r"(?<![\w.~*/\\-])(?!(?:e\.g|i\.e|and/or)\b)(?:[\w.~*-]*[/\\][\w.~*/\\-]*[\w*/]|[\w.-]+/"
    r"|[\w.*-]*\.[A-Za-z]\w*|(?:Make|Docker|Just|Gem)file\b)",
    "name": r"(?<!\w)\$?[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+",
    "number": rf"(?:(?<![\w-])-)?\d+(?:[.,:-]\d+)*(?: ?(?i:{UNITS}))?",
}
PROSE = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in IN_PROSE.items()))


class Fact(NamedTuple):
    kind: str
    line: int
    text: str


def missing(original: Document, shorter: Document, root: Path) -> list[Fact]:
    """In the original's order, and each once."""
    original, shorter = (Document(unicodedata.normalize("NFC", each.text)) for each in (original, shorter))
    offered = list(_facts(shorter))
    exact = {(fact.kind, _spelling(fact)) for fact in offered}
    # Code may move between a span and a block, and a word may gain or lose its backticks.
    lines = {line.strip() for fact in offered if fact.kind == "code block" for line in fact.text.splitlines()}
    loose = lines | {_spelling(fact) for fact in offered}
    loose |= {_spelling(fact) for each in offered if each.kind == "code" for fact in _in_prose(each.text, 0)}
    words = " ".join(text for _, text in _prose(shorter)).replace("\n", " ")
    lost: dict[tuple[str, str], Fact] = {}
    for fact in _facts(original):
        if fact.kind in ("import", "front matter", "generated text") or "\n" in fact.text:
            is_kept = (fact.kind, _spelling(fact)) in exact
        else:
            is_kept = _spelling(fact) in loose or (fact.kind == "command" and _has_words(words, fact.text))
        if not (is_kept or _is_pair_of_words(fact, root)):
            lost.setdefault((fact.kind, fact.text), fact)
    for ban in prohibitions.missing(original, shorter):
        lost.setdefault(("prohibition", ban.text), Fact("prohibition", ban.line, ban.text))
    return sorted(lost.values(), key=lambda fact: fact.line)


def _is_pair_of_words(fact: Fact, root: Path) -> bool:
    """As "read/write" is, unless the project has a folder `read`."""
    folder = fact.text.partition("/")[0]
    is_plain = fact.kind == "path" and re.fullmatch(r"[^\W\d_]+(?:/[^\W\d_]+)+", fact.text)
    return bool(is_plain) and folder not in USUAL_FOLDERS and not os.path.isdir(root / folder)


def _has_words(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", text))


def _spelling(fact: Fact) -> str:
    return fact.text.replace(" ", "").lower().removesuffix("s") if fact.kind == "number" else fact.text


def _facts(document: Document) -> Iterator[Fact]:
    if document.front_matter:
        yield Fact("front matter", 1, "\n".join(document.front_matter.removeprefix("\ufeff").splitlines()))
    if generated := sorted(document.generated):
        lines = (document.lines[at].strip("\ufeff\r\n") for at in generated)
        yield Fact("generated text", generated[0] + 1, "\n".join(filter(None, lines)))
    for token in document.tokens:
        line = (token.map or [0])[0] + 1
        if token.type in ("fence", "code_block"):
            yield Fact("code block", line, token.content.strip("\n"))
        for child in token.children or ():
            line += child.type.endswith("break")
            if child.type == "code_inline":
                yield Fact("code", line, child.content)
            elif child.type == "text":
                yield from (Fact("import", line, f"@{name}") for name in IMPORT.findall(child.content))
            elif target := child.attrs.get("href") or child.attrs.get("src"):
                yield Fact("link", line, str(target))
    for line, text in _prose(document):
        yield from _in_prose(text, line)


def _prose(document: Document) -> Iterator[tuple[int, str]]:
    """Without comments, which an agent may never be shown."""
    for token in document.tokens:
        parts = [token] if token.type == "html_block" else token.children or []
        text = "".join(
            "\n" if part.type.endswith("break") else "\0" if part.type == "code_inline" else part.content
            for part in parts
        )
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)|</\w+>", " ", text)
        if token.type == "inline":
            text = re.sub(r"\A\d+[.)] ", "", text)  # the number of a heading or of a step
        if text:
            yield (token.map or [0])[0] + 1, text


def _in_prose(text: str, line: int) -> Iterator[Fact]:
    for found in PROSE.finditer(re.sub(r"\s", " ", text)):
        yield Fact(str(found.lastgroup), line + text.count("\n", 0, found.start()), found[0])
