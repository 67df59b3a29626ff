"""What a document forbids, going by its English words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from narness.brevity.compress.document import Document
from narness.brevity.compress.passages import FORBIDDING
from narness.rules import likeness

BEFORE = re.compile(
    r"\b(?:never|(?:do|must|should|shall|may|can) ?not|(?:do|must|should|ca)n'?t|avoid|refrain from"
    r"|under no circumstances)\b|(?:^\W*|(?<=, )|(?<=\())(?:no|not)\b|(?-i:\bNOT?\b)|[\u274c\U0001f6ab]",
    re.IGNORECASE,
)
AFTER = re.compile(
    r"\b(?:forbidden|prohibited|banned|disallowed|off.limits|not (?:allowed|permitted))\b", re.I
)
SOFT = re.compile(r"\b(?:avoid|try|prefer\w*|ideally|usually|generally|should)\b", re.IGNORECASE)
EXCEPTION = re.compile(r"\b(?:unless|except|without|until|if|when|only)\b", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s+|$)")
CLAUSE_END = re.compile(
    r";\s|\s[-\u2013]+\s|\u2014|\s(?:because|since)\s|,\s(?=(?:but|so|use|prefer|instead|always)\b)", re.I
)
QUOTED = re.compile(r'"[^"]*"|\u201c[^\u201d]*\u201d')
DESCRIBING = re.compile(r"^(?!.*\b(?:must|should|always|only|use|prefer)\b).*\b(?:is|are|was|were)\b", re.I)
EARLIER_DEMAND = re.compile(r"[^,]*,? and \Z")  # as in "keep it local and never commit it"


class Prohibition(NamedTuple):
    line: int
    text: str
    what: frozenset[str]  # the stems of what is forbidden
    context: frozenset[str]  # the stems before that, such as a subject or a condition
    exceptions: frozenset[str]
    is_soft: bool
    sentence: frozenset[str]  # the stems of all of it

    def is_within(self, other: "Prohibition") -> bool:
        return (
            self.what <= other.what | other.context
            and bool(self.what & other.what or not self.what)
            and self.context <= other.context | other.what
            and self.exceptions == other.exceptions
            and self.is_soft >= other.is_soft
        )


def missing(original: Document, shorter: Document) -> list[Prohibition]:
    """Several may be merged into one. A word that none of them had could narrow them, so it keeps none."""
    bans = list(_of(original))
    kept: set[Prohibition] = set()
    for new in _of(shorter):
        within = [ban for ban in bans if ban.is_within(new)]
        if (new.what | new.context) <= frozenset[str]().union(*(ban.sentence for ban in within)):
            kept.update(within)
    return [ban for ban in bans if ban not in kept]


def _of(document: Document) -> Iterator[Prohibition]:
    for line, text, lead_in in _texts(document):
        for sentence in SENTENCE_END.split(text.replace("\u2019", "'")):
            for index, clause in enumerate(CLAUSE_END.split(sentence)):
                if found := AFTER.search(clause):
                    context, what = "", clause[: found.start()] + clause[found.end() :]
                elif found := _negation(clause):
                    context = EARLIER_DEMAND.sub("", clause[: found.start()])
                    what = BEFORE.sub(" ", clause[found.start() :])
                elif lead_in and not index:
                    context, what = "", clause
                else:
                    continue
                if stems := likeness.words(what):
                    exceptions = frozenset(each.lower() for each in EXCEPTION.findall(clause))
                    is_soft = bool(SOFT.search(clause if found else lead_in))
                    shown = clause.strip() if found else f"{lead_in} {clause.strip()}"
                    yield Prohibition(
                        line,
                        shown,
                        stems,
                        likeness.words(context),
                        exceptions,
                        is_soft,
                        likeness.words(sentence),
                    )


def _negation(clause: str) -> re.Match[str] | None:
    """Not one in a quotation, nor the "not" of a description such as "it is a cache, not a store"."""
    for found in BEFORE.finditer(QUOTED.sub(lambda quoted: "_" * len(quoted[0]), clause)):
        if found[0] != "not" or not DESCRIBING.search(clause[: found.start()]):
            return found
    return None


def _texts(document: Document) -> Iterator[tuple[int, str, str]]:
    """Each text with its line, and for a list's item the heading or lead-in that forbids it."""
    heading = lead_in = ""
    lead_level = 0
    for index, token in enumerate(document.tokens):
        if token.type != "inline":
            continue
        kept = [each for each in token.children or () if each.type != "html_inline"]
        text = "".join(" " if each.type.endswith("break") else each.content for each in kept)
        text = " ".join(text.split())
        opener, parent = document.tokens[index - 1], document.tokens[index - 2]
        if token.level <= lead_level:
            lead_in = ""
        is_item = parent.type == "list_item_open"
        yield (token.map or [0])[0] + 1, text, (lead_in or heading) if is_item else ""
        if opener.type == "heading_open":
            # "Do's and don'ts" heads both kinds.
            is_mixed = re.search(r"(?i)\bdo'?s? (?:and|&|/) ", text)
            heading = text if FORBIDDING.search(text) and not is_mixed else ""
        elif text.rstrip().endswith(":") and not lead_in:
            lead_in, lead_level = text if FORBIDDING.search(SENTENCE_END.split(text)[-1]) else "", token.level
