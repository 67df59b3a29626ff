"""What each view shows."""

import secrets
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from narness.rules import card, lifecycle
from narness.rules.model import Rule
from narness.server import filter_store, team_rules
from narness.server.member_view import MemberView
from narness.server.page import listing
from narness.server.page.listing import everything
from narness.server.page.place import OVERVIEW, Place
from narness.server.tables import Decision, Miss, StoredFilter, StoredRule, Token

CARDS = 10  # proposals on a page, each of which is shown whole
LEADING = 3  # rows of each list in the overview

Values = dict[str, Any]


class RuleRow(NamedTuple):
    rule: Rule
    repositories: list[str]
    delivered: int = 0
    caught: int = 0
    corrected: int = 0

    def words(self) -> Iterable[str]:
        rule, terms = self.rule, card.terms(self.rule)
        written = (
            text for name, text in terms.items() if name != "pinned" and (name != "scope" or rule.applies_to)
        )
        return [rule.id, rule.proposed_by, *self.repositories, *rule.evidence, *written]


RULE_GROUPS: dict[str, Callable[[RuleRow], object]] = {
    "All": everything,
    "Firing": lambda row: row.delivered or row.caught,
    "Never fired": lambda row: not (row.delivered or row.caught),
    "Corrected again": lambda row: row.corrected,
}


def waiting(view: MemberView) -> dict[str, int]:
    return {
        "proposals": view.count(StoredRule, StoredRule.status == "pending"),
        "filters": view.count(StoredFilter, StoredFilter.status == "candidate"),
    }


def overview(view: MemberView, _place: Place) -> Values:
    in_force = _in_force(view)
    groups = {listing.name_of(label): list(filter(test, in_force)) for label, test in RULE_GROUPS.items()}
    groups["corrected-again"].sort(key=lambda row: -row.corrected)
    return {"pending": _having(view, "pending"), "groups": groups, "leading": LEADING}


def proposals(view: MemberView, place: Place) -> Values:
    groups: dict[str, Callable[[RuleRow], object]] = {
        "All": everything,
        "New": lambda row: not row.rule.amends,
        "Changes": lambda row: row.rule.amends,
        "Flagged": lambda row: lifecycle.flag(row.rule),
    }
    found = listing.of(place, _having(view, "pending"), RuleRow.words, groups, CARDS)
    nearby = {name: team_rules.neighbours(view, name) for name in {row.repositories[0] for row in found.rows}}
    rules = [row.rule for row in found.rows]
    amended = _by_id(view, [rule.amends.rule for rule in rules if rule.amends])
    targets = {rule.id: amended[rule.amends.rule] for rule in rules if rule.amends}
    cards = {}
    for rule, (repository, *_), *_ in found.rows:
        others = {each.id: each for each in nearby[repository]}
        if target := targets.get(rule.id):
            others[target.id] = target
        cards[rule.id] = card.brief(rule, list(others.values()))
    return {"listing": found, "cards": cards, "targets": targets}


def rules(view: MemberView, place: Place) -> Values:
    return {"listing": listing.of(place, _in_force(view), RuleRow.words, RULE_GROUPS)}


def filters(view: MemberView, place: Place) -> Values:
    stored = sorted(view.rows(StoredFilter), key=lambda row: (row.status != "candidate", not row.proposed_by))
    rows: list[Values] = [
        filter_store.described(row)
        | {"words": [row.id, row.proposed_by or "", *filter_store.filter_of(row).patterns]}
        for row in stored
    ]
    rows += (
        {"status": "miss", "miss": row, "words": [row.command]}
        for row in view.top(Miss, Miss.characters, None)
    )
    groups: dict[str, Callable[[Values], object]] = {
        "All": lambda row: row["status"] != "miss",
        "Waiting": lambda row: row["status"] == "candidate",
        "In force": lambda row: row["status"] == "approved",
        "Off": lambda row: row["status"] in ("off", "rejected"),
        "Commands with no filter": lambda row: row["status"] == "miss",
    }
    return {"listing": listing.of(place, rows, lambda row: row["words"], groups)}


def members(view: MemberView, place: Place) -> Values:
    view.expect_owner()
    groups: dict[str, Callable[[Token], object]] = {
        "Active": lambda row: not row.revoked,
        "Owners": lambda row: not row.revoked and row.role == "owner",
        "Revoked": lambda row: row.revoked,
    }
    rows = sorted(view.rows(Token), key=lambda row: (row.number != view.member.token, row.member.casefold()))
    found = listing.of(place, rows, lambda row: (row.member, row.role), groups)
    return {"listing": found, "once": secrets.token_urlsafe(16)}


def history(view: MemberView, place: Place) -> Values:
    def words(row: Decision) -> Iterable[str]:
        return row.member, row.action, row.subject, row.text, row.reason

    groups: dict[str, Callable[[Decision], object]] = {
        "Decisions": lambda row: not row.action.startswith("proposed"),
        "Proposed": lambda row: row.action.startswith("proposed"),
        "All": everything,
    }
    found = listing.of(place, view.top(Decision, Decision.number, None), words, groups)
    return {"listing": found, "rules": _by_id(view, [row.subject for row in found.rows if row.text])}


def settings(view: MemberView, _place: Place) -> Values:
    view.expect_owner()
    return {}


BY_VIEW = {
    OVERVIEW: overview,
    "proposals": proposals,
    "rules": rules,
    "filters": filters,
    "members": members,
    "history": history,
    "settings": settings,
}


def _having(view: MemberView, status: str) -> list[RuleRow]:
    stored = view.rows(StoredRule, StoredRule.status == status)
    proposers = team_rules.repositories(view, stored)
    return [RuleRow(team_rules.rule_of(row), proposers[row.id]) for row in stored]


def _in_force(view: MemberView) -> list[RuleRow]:
    """The busiest first, and then the oldest."""
    use = team_rules.use(view)
    rows = [
        RuleRow(rule, repositories, **use.get(rule.id, {}))
        for rule, repositories, *_ in _having(view, "approved")
        if rule.in_force
    ]
    return sorted(rows, key=lambda row: (-row.caught, -row.delivered))


def _by_id(view: MemberView, ids: list[str]) -> dict[str, Rule]:
    return {row.id: team_rules.rule_of(row) for row in view.rows(StoredRule, StoredRule.id.in_(ids))}
