"""What follows from a person's remarks: a memory, or one request that the agent word a rule."""

from pathlib import Path
from typing import NamedTuple

from narness.rules import catalogue, corrections, delivery, likeness, usage
from narness.rules.entry import Entry
from narness.rules.remarks import Remark
from narness.system import files
from narness.system.errors import Error

PROPOSE = (
    'narness rules propose "ONE GENERAL LINE, 140 CHARACTERS AT MOST" --reason "WHY" --topic {topic}\n'
    "Add --applies-to GLOB if it is about some files. If it can be checked, add --bad CODE --good CODE and "
    "one of: --language L --pattern AST_GREP_PATTERN, --regex R, --command 'PROGRAM WORDS'. "
)
THEN = "It is only a draft: tell the person that `narness rules review` shows it, and go on with the task.\n"
ASKED = "narness: the person wants this kept as a team rule. Word it and run, once:\n" + PROPOSE + THEN
REPEATED = (
    "narness: the person has corrected this in another session too. Word a rule and run, once:\n"
    + PROPOSE
    + THEN
)
UNCLEAR = (
    "narness: the person wants this remembered. Ask them whether it is a rule for the team or their own "
    'preference. For a preference, run `narness rules remember "ONE LINE"`. For a rule, run:\n'
    + PROPOSE
    + THEN
)
AGAIN = (
    'narness: this corrects the subject of the team rule `{id}`, which you were given: "{text}". If the '
    "rule is "
    'wrong or unclear, run `narness rules propose "NEW LINE" --edit {id} --topic {topic}`, or `narness rules '
    'propose --retire {id} --reason "WHY"`. If you broke it, propose the edit with a check (see --help). '
    + THEN
)


class Outcome(NamedTuple):
    for_agent: str = ""
    for_person: str = ""


def follow(root: Path, session: str, remarks: list[Remark]) -> Outcome:
    """At most one request for each prompt."""
    rules = [entry for entry in catalogue.of_project(root).entries if not entry.is_memory]
    request, notices = "", []
    for remark in remarks:
        if remark.kind == "preference":
            notices.append(_remember(root, remark.text))
        elif not request:
            request = _request(root, session, remark, rules)
    return Outcome(request, "".join(notices))


def _request(root: Path, session: str, remark: Remark, rules: list[Entry]) -> str:
    words = likeness.words(remark.text)
    if not words and remark.kind == "correction":
        return ""
    related = [rule for rule in rules if likeness.same_topic(words, set(rule.words.split()))]
    told = delivery.told(session) if related else set()
    if rule := next((rule for rule in related if rule.id in told), None):
        usage.count(root, "corrected", [rule.id])
        topic = corrections.record(
            root, session, remark.text, at_once=True, about=f"{rule.id} {rule.version}"
        )
        return AGAIN.format(id=rule.id, text=rule.text, topic=topic) if topic else ""
    usage.count(root, "corrected", [rule.id for rule in related[:1] if remark.kind == "correction"])
    if related and remark.kind == "correction":
        return ""
    # Somebody who asks outright is heard in each session, whatever was asked before.
    about = "new" if remark.kind == "correction" else files.digest(session)
    topic = corrections.record(root, session, remark.text, at_once=remark.kind != "correction", about=about)
    wording = {"rule": ASKED, "unclear": UNCLEAR}.get(remark.kind, REPEATED)
    return wording.format(topic=topic) if topic else ""


def _remember(root: Path, text: str) -> str:
    from narness.rules import memory

    try:
        kept = memory.remember(root, text)
    except Error as error:
        return f"narness did not save your preference: {error}\n"
    stale = "".join(
        f' It may contradict `{each.id}`: "{each.text}".' for each in memory.contradicted_by(root, kept)
    )
    undo = f"`narness rules forget {kept.id}` undoes that"
    return f'narness will remember, for you alone: "{kept.text}". {undo}.{stale}\n'
