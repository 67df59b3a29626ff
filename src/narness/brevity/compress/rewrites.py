"""Long-winded phrases whose short form means the same wherever they stand. No qualifier is ever dropped."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from narness.brevity.compress.document import Document

ANYWHERE = {
    "as a means of": "for",
    "at the present time": "now",
    "despite the fact that": "although",
    "due to the fact that": "because",
    "each and every": "every",
    "has the ability to": "can",
    "in a timely manner": "promptly",
    "in close proximity to": "near",
    "in spite of the fact that": "although",
    "is able to": "can",
    "make use of": "use",
    "makes use of": "uses",
    "on a daily basis": "daily",
    "on a regular basis": "regularly",
    "owing to the fact that": "because",
    "until such time as": "until",
    "utilize": "use",
    "utilizes": "uses",
    "utilizing": "using",
}
# Elsewhere these may mean something else: "run them in order to be safe", "set the prior to 1".
OPENING = {
    "In order to": "To",
    "In the event that": "If",
    "Prior to": "Before",
    "For the purpose of": "For",
}
ANNOUNCING = (
    "Please note that|Note that|It is important to note that|It should be noted that"
    "|It is worth noting that|Please"
)
# Only these are given a capital, since any other word might be a name.
ORDINARY = (
    "a|add|all|always|an|any|ask|avoid|be|check|do|don't|each|ensure|every|follow|if|it|keep|never|no|our|read"
    "|refer|remember|run|see|some|the|there|these|this|use|we|when|you|your"
)

PHRASE = re.compile(
    rf"(?<![^\s(])(?:(?P<anywhere>(?i:{'|'.join(ANYWHERE)}))|(?P<opening>{'|'.join(OPENING)})"
    rf"|(?:{ANNOUNCING}) (?P<next>{ORDINARY}))(?=\s|[,.:;!?]+(?:\s|$)|$)"
)
SENTENCE_START = re.compile(r"(?:^\ufeff?\s*(?:[-*+] |\d+[.)] )?|[.!?:]\s+)\Z")
UNTOUCHABLE = re.compile(
    r"(`+).*?\1|\[[^\[\]]*\](?:\([^()]*\))?|<[^<>]*>|\{\{.*?\}\}|\"[^\"]*\"|\u201c[^\u201d]*\u201d"
    r"|(?<!\w)['\u2018].*?['\u2019](?!\w)",
    re.DOTALL,
)
ABOUT_WORDS = re.compile(
    r"\b(?:words?|phrases?|wording|terms?|say|spell\w*|jargon|filler)\b|->|→", re.IGNORECASE
)


class Rewrite(NamedTuple):
    start: int
    end: int
    text: str


def proposed(document: Document) -> Iterator[Rewrite]:
    starts = [0, *accumulate(map(len, document.lines))]
    for paragraph in document.paragraphs():
        if not ABOUT_WORDS.search(paragraph.text):
            offset = starts[paragraph.lines.start]
            source = document.text[offset : starts[min(paragraph.lines.stop, len(document.lines))]]
            masked = UNTOUCHABLE.sub(lambda found: "\0" * len(found[0]), source)
            for found in PHRASE.finditer(masked):
                if shorter := _shorter(found):
                    yield Rewrite(offset + found.start(), offset + found.end(), shorter)


def applied(text: str, rewrites: list[Rewrite]) -> str:
    ends = [0, *(each.end for each in rewrites)]
    return (
        "".join(text[at : each.start] + each.text for at, each in zip(ends, rewrites, strict=False))
        + text[ends[-1] :]
    )


def _shorter(found: re.Match[str]) -> str | None:
    """A capital in the middle of a sentence is a name's, and capitals throughout are emphasis."""
    opens = bool(SENTENCE_START.search(found.string, max(found.start() - 40, 0), found.start()))
    if phrase := found["anywhere"]:
        short = ANYWHERE[phrase.lower()]
        if phrase.islower():
            return short
        return short.capitalize() if opens and phrase[1:].islower() and short != "can" else None
    return (OPENING.get(found["opening"]) or found["next"].capitalize()) if opens else None
