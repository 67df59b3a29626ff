"""All that a reviewer needs to see of a proposal."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from narness.rules import lifecycle, proof, wording
from narness.rules.actions import RuleActions
from narness.rules.model import Rule, RuleCheck
from narness.system import git, globs
from narness.system.errors import Error

SHOWN_PLACES = 5

Card = dict[str, Any]


def brief(rule: Rule, others: Sequence[Rule]) -> Card:
    """The rule's own fields, and what can be said of it without looking at the repository."""
    target = next((other for other in others if rule.amends and other.id == rule.amends.rule), None)
    return {
        **rule.record(),
        "refused": wording.refusal(rule),
        "flagged": lifecycle.flag(rule),
        "replaces": target and target.text,
        "changes": _changes(target, rule) if target and rule.is_open and not rule.retires else [],
        "outdated": bool(rule.is_open and rule.amends and not lifecycle.can_amend(rule.amends, target)),
        "related": [
            {"relation": relation, "id": other.id, "status": other.status, "text": other.text}
            for relation, other in lifecycle.relatives(rule, others)
        ],
    }


def full(rule_actions: RuleActions, rule: Rule) -> Card:
    may_decide = rule_actions.may_decide(rule)
    actions = ["send"] * (rule.status == "draft") + ["approve"] * may_decide + ["edit"]
    actions += ["remember", "dismiss"] if rule.status == "draft" else ["reject"] * may_decide
    return {
        **brief(rule, rule_actions.rules()),
        "owners": rule_actions.owners_of(rule),
        "finds": _finds(rule_actions.root, rule),
        "idle_globs": idle_globs(rule_actions.root, rule),
        "actions": actions,
    }


def idle_globs(root: Path, rule: Rule) -> list[str]:
    """Those of a rule's globs that no file matches, which is often a slip."""
    paths = git.visible_files(root) if rule.applies_to else []
    including = [glob for glob in rule.applies_to if paths and not glob.startswith("!")]
    return [glob for glob in including if not any(globs.matches([glob], path) for path in paths)]


def terms(rule: Rule) -> dict[str, str]:
    """Every field that an edit can change, in words. One that is not set is empty."""
    check = {each.name: getattr(rule.check, each.name, None) or "" for each in fields(RuleCheck)}
    examples = {name: check.pop(name) for name in ("bad", "good")}
    return {
        "text": rule.text,
        "reason": rule.reason,
        "scope": ", ".join(rule.applies_to) or "all files",
        "pinned": "yes" if rule.pinned else "no",
        "check": "guard" if rule.guard() else "invariant" if rule.check else "",
        **check,
        **examples,
    }


def _changes(old: Rule, new: Rule) -> list[dict[str, str]]:
    before, after = terms(old), terms(new)
    return [
        {"field": key, "old": before[key], "new": after[key]} for key in after if before[key] != after[key]
    ]


def _finds(root: Path, rule: Rule) -> dict[str, Any] | None:
    if not (invariant := rule.invariant()):
        return None
    try:
        found = proof.findings(root, invariant)
    except Error as error:
        return {"count": None, "places": [], "error": str(error)}
    places = [f"{each.path}:{each.line}" for each in found[:SHOWN_PLACES]]
    return {"count": len(found), "places": places, "error": None}
