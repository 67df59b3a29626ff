"""Whether a commit message follows Conventional Commits."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from narness.model.brevity import CommitMessages

AIM, MOST = 50, 72
SUBJECT = re.compile(r"(?P<type>[A-Za-z]+)(?:\((?P<scope>[^()\s][^()]*)\))?(?P<breaks>!)?: (?P<summary>\S.*)")
GITS_OWN = re.compile(
    r"Merge (?:branch|branches|remote-tracking branch(?:es)?|tags?|commits?) '|Merge pull request #\d"
    r"|Merge (?:[0-9a-f]{7,} into |\S+[:/]\S+(?: into \S+)?$)|(?:fixup|squash|amend)! |Squashed commit of the"
)
GITS_REVERT = re.compile(r'(?:Revert|Reapply) ".*"$')
TRAILER = re.compile(
    r"(?:[A-Za-z]+(?:-[A-Za-z]+)+|Refs?|Fixes|Closes|Resolves|Cc|Link)(?:: | #)\S", re.IGNORECASE
)
BREAKING = re.compile(r"BREAKING[ -]CHANGE: \S")
ATTRIBUTION = re.compile(
    r"\W*(?:(?:co-authored|assisted|generated|made)-(?:by|with):"
    r"|generated (?:with|by) \W*(?:claude|codex|copilot|cursor|gemini|chatgpt|gpt|(?:an? )?(?:ai|llm)\b))",
    re.IGNORECASE,
)
SECURITY = re.compile(
    r"\b(?:security|CVE-\d|GHSA-|vulnerab|XSS|CSRF|SSRF|(?:sql|command|shell) injection)", re.I
)
MIGRATION = re.compile(r"\bmigrat", re.IGNORECASE)
CHANGES_NO_BEHAVIOUR = ("docs", "test", "style", "ci")


class Fault(NamedTuple):
    line: int
    rule: str
    why: str
    fix: str
    severity: Literal["error", "warning"] = "error"


def faults(text: str, settings: CommitMessages, comment: str | None) -> Iterator[Fault]:
    """`comment` starts the lines that git will drop, if it will drop any."""
    lines = _written(text, comment)
    if not lines:
        yield Fault(1, "empty-message", "the message is empty", "write `type: what it does`")
        return
    (at, subject), *rest = lines
    for number, line in rest if settings.forbid_attribution else ():
        if ATTRIBUTION.match(line):
            yield Fault(number, "attribution", "this project takes no attribution lines", "remove the line")
    has_body = any(BREAKING.match(line) or (line and not _is_trailer(line)) for _, line in rest)
    if GITS_OWN.match(subject) or (GITS_REVERT.match(subject) and has_body):
        return
    if rest and rest[0][1]:
        yield Fault(
            rest[0][0],
            "no-blank-line",
            "git takes this line as part of the subject",
            "put a blank line above",
        )
    if len(subject) > AIM:
        why = f"the subject has {len(subject)} characters; aim for {AIM}, and {MOST} is the most"
        severity: Literal["error", "warning"] = "error" if len(subject) > MOST else "warning"
        yield Fault(at, "long-subject", why, "move the detail into the body", severity)
    types = ", ".join(settings.types)
    if not (parts := SUBJECT.fullmatch(subject)):
        why = "the subject is not `type(scope): summary`"
        yield Fault(at, "not-conventional", why, f"begin it with one of {types}, a colon and a space")
    elif parts["type"].lower() not in settings.types:
        yield Fault(at, "unknown-type", f"`{parts['type']}` is not a type here", f"use one of {types}")
    elif not has_body and (kind := _needing_a_body(parts)):
        fix = "after a blank line, say why, and what a reader must now do"
        yield Fault(at, "missing-body", f"{kind} needs a body", fix)


def _written(text: str, comment: str | None) -> list[tuple[int, str]]:
    """The numbered lines that git would keep, from the first with any text."""
    kept: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(f"{comment} ------------------------ >8"):
            break
        if not (comment and line.startswith(comment)) and (kept or line.strip()):
            kept.append((number, line.rstrip()))
    return kept


def _is_trailer(line: str) -> bool:
    return bool(TRAILER.match(line) or ATTRIBUTION.match(line))


def _needing_a_body(parts: re.Match[str]) -> str | None:
    kind = parts["type"].lower()
    if parts["breaks"]:
        return "a breaking change"
    if kind == "revert":
        return "a revert"
    if kind in CHANGES_NO_BEHAVIOUR:
        return None
    if SECURITY.search(parts[0]):
        return "a security fix"
    return "a migration" if MIGRATION.search(parts[0]) else None
