"""Whether two sentences are about the same thing, and whether they agree. Words only: there is no model."""

import re
import unicodedata
from collections.abc import Iterator, Set
from functools import lru_cache
from typing import Literal

FUNCTION_WORDS = """
a about again all also always am an and any anything are as at be because been being but by can could did
do does doing done ever every everywhere for from get had has have here how i if in into is it its just
let like ll make me must my need needs now of on once one only or our out please prefer re really remember
rule s said should so some still such sure t than that the their them then there these they this those
time to told too up us use used uses using ve want was we were what when where which why will with would
wrong you your
"""
EMPTY = frozenset(FUNCTION_WORDS.split())
# They turn what follows them, to the end of the clause, into something that is not wanted.
AGAINST = frozenset({"avoid", "dont", "instead", "never", "no", "not", "rather", "stop", "without"})
BANNING = re.compile(r" (?:is|are) (?:forbidden|banned|deprecated|not allowed)")
VAGUE = frozenset({"add", "call", "keep", "put", "writ"})  # too common to be what a clause is about
WORD = r"[^\W_](?:[^\W_]{marks})*(?:\+\+|#)?|[=!<>]=+|[?|&]{{2}}"

REMEMBERED = 8192  # texts, since each proposal is compared with every rule

Relation = Literal["duplicate", "contradiction", "similar"]
Clause = tuple[bool, list[str]]  # whether it is for or against, and its words


@lru_cache(maxsize=REMEMBERED)
def words(text: str) -> frozenset[str]:
    """The stems that say what a text is about."""
    return frozenset(_stem(word) for word in _split(text) if word not in EMPTY and word not in AGAINST)


def same_topic(one: Set[str], other: Set[str]) -> bool:
    one, other = one - VAGUE, other - VAGUE
    shared, fewer = len(one & other), min(len(one), len(other))
    if shared == 1:  # enough only if there is hardly another word
        return fewer == 1 and len(one | other) <= 4
    return shared > 1 and shared >= 0.5 * fewer


def relation(one: str, other: str) -> Relation | None:
    ours, theirs = _clauses(one), _clauses(other)
    if ours and _sides(ours) == _sides(theirs):
        return "duplicate"
    if any(_opposed(a, b) or _rivals(a, b) for a in ours for b in theirs):
        return "contradiction"
    first, second = words(one), words(other)
    return "similar" if len(first & second) > 0.5 * len(first | second) else None


def _split(text: str) -> list[str]:
    plain = re.sub(r"n['\u2019]t\b", " not", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower())
    if plain.isascii():
        return re.findall(WORD.format(marks=""), plain)
    # To `re` a vowel sign or a tone mark is no part of a word, though it tells one word from another.
    plain = unicodedata.normalize("NFC", plain)
    marks = sorted({each for each in plain if unicodedata.category(each)[0] == "M"})
    return re.findall(WORD.format(marks="".join(f"|{each}" for each in marks)), plain)


def _stem(word: str) -> str:
    if len(word) <= 3 or not word.isalpha():
        return word
    stem = re.sub(r"(?<=...)(?:ing|ed|(?<![su])s)$", "", re.sub(r"ie[sd]$", "y", word))
    return re.sub(r"(?<=..)([^lsz])\1$", r"\1", stem[:-1] if len(stem) > 3 and stem[-1] == "e" else stem)


@lru_cache(maxsize=REMEMBERED)
def _clauses(text: str) -> list[Clause]:
    return list(_each_clause(text))


def _each_clause(text: str) -> Iterator[Clause]:
    compared = re.sub(r"(?i)(\bprefer .*?) (?:over|to) ", r"\1 not ", text)
    for part in re.split(r"[;,.:!](?:\s|$)| but ", compared):
        allowed, bans = BANNING.subn("", part)
        wanted, stems = not bans, list[str]()
        for word in _split(allowed):
            if word in AGAINST:
                if stems:
                    yield wanted, stems
                wanted, stems = not wanted, []
            elif word not in EMPTY:
                stems.append(_stem(word))
        if stems:
            yield wanted, stems


def _sides(clauses: list[Clause]) -> list[list[str]]:
    """In their order, since "lint before test" is not "test before lint"."""
    return [[stem for wanted, stems in clauses if wanted == side for stem in stems] for side in (True, False)]


def _opposed(one: Clause, other: Clause) -> bool:
    first, second = ([stem for stem in stems if stem not in VAGUE] for _, stems in (one, other))
    if one[0] == other[0] or not (first and second):
        return False
    shared = set(first) & set(second)
    return first[0] == second[0] or ({first[0], second[0]} <= shared and len(shared) > 1)


def _rivals(one: Clause, other: Clause) -> bool:
    """Two choices for one purpose, as in "tabs for indentation" and "spaces for indentation"."""
    (wanted, first), (also_wanted, second) = one, other
    if not (wanted and also_wanted and len(first) == len(second) > 1):
        return False
    differing = [at for at, pair in enumerate(zip(first, second, strict=True)) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    (at,) = differing
    return at == 0 or (first[at].isdigit() and second[at].isdigit())
