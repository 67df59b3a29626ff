"""Rules that people have already said, in past sessions and in reviews, in their own words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any

from narness.rules import corrections, lifecycle, likeness, remarks, wording
from narness.rules.model import TEXT_CHARACTERS, Rule, name_for
from narness.rules.remarks import Remark
from narness.system import process, transcripts
from narness.system.errors import Error

GH_SECONDS = 60
PAGE = 100
TRUSTED = ("OWNER", "MEMBER", "COLLABORATOR")  # anyone at all can comment on a public repository
GENERAL = re.compile(r"(?i)\b(?:always|never|we (?:don't|do not|use))\b")
LEAD_IN = re.compile(
    r"(?i)^(?:nit|minor|suggestion|I (?:already )?(?:told you|said)(?: before)?(?: to)?)\b\W*"
)

Heard = tuple[str, Remark]  # where it was said, and what


@dataclass
class Theme:
    words: frozenset[str]
    places: set[str] = field(default_factory=set)
    said: list[Remark] = field(default_factory=list)


def from_transcripts(files: Sequence[Path]) -> Iterator[Heard]:
    for file in files:
        for prompt in transcripts.prompts(file):
            yield from ((str(file), remark) for remark in remarks.in_message(prompt))


def from_reviews(root: Path, most: int) -> Iterator[Heard]:
    closed = _listed(root, "pulls?state=closed&sort=updated&direction=desc")
    for pull in islice((each for each in closed if each.get("merged_at")), most):
        author = (pull.get("user") or {}).get("login")
        for comment in _listed(root, f"pulls/{int(pull['number'])}/comments?sort=created"):
            user = comment.get("user") or {}
            is_reviewer = user.get("login") != author and user.get("type") != "Bot"
            if is_reviewer and comment.get("author_association") in TRUSTED:
                for remark in remarks.in_message(LEAD_IN.sub("", comment.get("body") or "")):
                    # A reviewer who says "always" is stating a convention, even the first time.
                    is_general = remark.kind == "correction" and GENERAL.search(remark.text)
                    yield str(pull["number"]), remark._replace(kind="rule") if is_general else remark


def candidates(heard: Iterable[Heard], existing: Sequence[Rule], muted: Sequence[set[str]]) -> list[Rule]:
    """What was asked for as a rule or said in two places, and is new. The most often said comes first."""
    themes: list[Theme] = []
    for place, remark in heard:
        if remark.kind != "preference" and (words := likeness.words(remark.text)):
            theme = next((each for each in themes if likeness.same_topic(each.words, words)), None)
            if not theme:
                themes.append(theme := Theme(words))
            theme.places.add(place)
            theme.said.append(remark)
    ripe = [
        theme
        for theme in sorted(themes, key=lambda theme: -len(theme.places))
        if len(theme.places) > 1 or any(remark.kind == "rule" for remark in theme.said)
        if not any(likeness.same_topic(words, theme.words) for words in muted)
    ]
    worded = filter(None, map(_worded, ripe))
    return [
        rule
        for rule in worded
        if not any(relation == "duplicate" for relation, _ in lifecycle.relatives(rule, existing))
        and all(rule.id != other.id for other in existing)
    ]


def _worded(theme: Theme) -> Rule | None:
    quotes = tuple(dict.fromkeys(corrections.quote(remark.text) for remark in theme.said))
    for remark in sorted(theme.said, key=lambda each: (each.kind != "rule", -len(each.text))):
        text = LEAD_IN.sub("", remark.text)
        if 0 < len(text) <= TEXT_CHARACTERS and corrections.quote(text) == text:
            rule = Rule(
                name_for(text), text[0].upper() + text[1:], evidence=quotes[: corrections.MOST_QUOTES]
            )
            if not wording.refusal(rule):
                return rule
    return None


def _listed(root: Path, route: str) -> Iterator[dict[str, Any]]:
    for page in count(1):
        supervisor = process.Supervisor(GH_SECONDS)
        supervisor.start()
        command = ["gh", "api", f"repos/{{owner}}/{{repo}}/{route}&per_page={PAGE}&page={page}"]
        items = process.run(command, root, supervisor=supervisor).json()
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            raise Error(f"gh gave no list for {route}")
        yield from items
        if len(items) < PAGE:
            return
