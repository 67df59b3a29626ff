"""A person's preferences and facts: rules for them alone, which need no review."""

from collections.abc import Sequence
from pathlib import Path

from narness.rules import lifecycle, likeness, storage
from narness.rules.model import Rule, name_for
from narness.system.errors import Error

MOST = 200


def remember(root: Path, text: str, applies_to: Sequence[str] = (), *, anyway: bool = False) -> Rule:
    given = {"id": f"my-{name_for(text)}", "text": text.strip(), "applies-to": list(applies_to)}
    rule = Rule.from_table({**given, "status": "approved", "anyway": anyway})
    lifecycle.vet(rule)
    if (why := lifecycle.flag(rule)) and not anyway:
        raise Error(f"that is flagged: {why}. If it is meant, pass --anyway")
    kept = storage.memory(root)
    with storage.locked(root):
        others = kept.load()[0]
        if twin := lifecycle.twin(rule, others):
            return twin
        if len(others) >= MOST:
            raise Error(f"memory is at its limit of {MOST} entries: `narness rules forget ID` makes room")
        kept.save(rule)
    return rule


def contradicted_by(root: Path, rule: Rule) -> list[Rule]:
    others = storage.memory(root).load()[0]
    return [each for each in others if likeness.relation(each.text, rule.text) == "contradiction"]


def forget(root: Path, id: str) -> Rule:
    if not (rule := storage.memory(root).get(id)):
        raise Error(f"there is no memory `{id}`: `narness rules list` shows them")
    storage.memory(root).remove(id)
    return rule
