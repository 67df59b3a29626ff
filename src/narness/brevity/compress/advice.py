"""The larger savings, sure or not: repeated paragraphs, and what the gate seems to enforce."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from narness.brevity.compress.document import Document
from narness.brevity.compress.enforcement import Enforcement
from narness.brevity.compress.repeats import SHORTEST
from narness.rules import likeness

RUN = r"\b(?:run|pass(?:es)?)\b[^.]{0,40}?\b"
ASKED_OF = {
    "format": rf"{RUN}(?:black|prettier|gofmt|rustfmt|fmt|format(?:ter)?)\b"
    r"|\bformat (?:the |your |all )?code\b|\b(?:be|is|are) (?:properly )?formatted\b",
    "compile": rf"{RUN}(?:mypy|pyright|tsc|cargo check|type[ -]?check\w*)\b"
    r"|\b(?:no|fix) (?:\w+ )?type errors\b",
    "lint": rf"{RUN}(?:ruff(?! format)|flake8|eslint|clippy|go vet|lint\w*)\b"
    r"|\b(?:no|remove) unused (?:imports|variables)\b",
    "test": rf"{RUN}(?:tests|test suite|pytest)\b[^.]{{0,20}}\b(?:before|after)\b"
    r"|\btests (?:must|should) pass\b|\b(?:ensure|make sure)\b[^.]{0,20}\btests pass\b",
    "coverage": r"\bcoverage\b[^.]{0,40}\d+ ?%|\d+ ?% (?:\w+ )?coverage\b",
    "test-discipline": r"\b(?:write|add|include) (?:\w+ )?tests for (?:all|any|each|every|new)\b"
    r"|\b(?:never|don't|do not) (?:delete|remove|skip|disable|weaken)\b[^.]{0,25}\btests?\b",
    "audit": r"\b(?:npm|cargo|pip)[ -]audit\b|\bvulnerable dependencies\b",
}
# A sentence with one of these asks for more, or for less, than a checkpoint does.
QUALIFIED = re.compile(
    r"\b(?:and|or|but|if|when|unless|only|except|with|releas\w+)\b|\s--\w|\b(?:never|not|don't) run\b", re.I
)
TOOLS = re.compile(
    r"\b(?:black|prettier|biome|ruff|flake8|eslint|clippy|mypy|pyright|tsc|pytest|jest|vitest)\b"
)


class Saving(NamedTuple):
    kind: str  # `repeated`, or `enforced`
    path: str
    line: int
    bytes: int
    why: str


def larger_savings(checks: Enforcement, documents: Mapping[str, Document]) -> list[Saving]:
    """`documents` are by the name to show. Largest first."""
    return sorted([*_repeated(documents), *_enforced(checks, documents)], key=lambda each: -each.bytes)


def _repeated(documents: Mapping[str, Document]) -> Iterator[Saving]:
    places = defaultdict(list)
    for name, document in documents.items():
        for paragraph in document.paragraphs():
            if len(paragraph.text) >= SHORTEST:
                place = (name, paragraph.lines.start + 1, len(paragraph.text.encode()))
                places[" ".join(paragraph.text.lower().split())].append(place)
    for copies in places.values():
        for index, copy in enumerate(copies if len(copies) > 1 else ()):
            other, line, _ = copies[not index]
            yield Saving("repeated", *copy, f"{other}:{line} says the same")


def _enforced(checks: Enforcement, documents: Mapping[str, Document]) -> Iterator[Saving]:
    tools = {checkpoint: names[-1] for checkpoint, names in checks.planned.items() if checkpoint in ASKED_OF}
    for name, document in documents.items():
        for paragraph in document.paragraphs():
            for sentence in re.split(r"(?<=[.!?])\s+", paragraph.text):
                text = " ".join(sentence.split())
                if by := next(_enforcers(text, tools, checks.rule_words), None):
                    line = paragraph.lines.start + 1 + paragraph.text.partition(sentence)[0].count("\n")
                    yield Saving("enforced", name, line, len(sentence.encode()), f'{by} checks "{text}"')


def _enforcers(text: str, tools: Mapping[str, str], rules: Mapping[str, frozenset[str]]) -> Iterator[str]:
    if QUALIFIED.search(text):
        return
    for checkpoint, tool in tools.items():
        if re.search(ASKED_OF[checkpoint], text, re.I) and set(TOOLS.findall(text.lower())) <= {tool}:
            yield f"{checkpoint} ({tool})"
    words = likeness.words(text)
    yield from (f"the rule {id}" for id, own in rules.items() if len(words & own) > max(len(words) / 2, 1))
