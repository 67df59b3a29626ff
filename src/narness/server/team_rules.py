"""A workspace's rules. What a decision does is `lifecycle`'s business: this stores the outcome."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from uuid import uuid4

from sqlalchemy import ColumnElement, distinct, func, or_, select

from narness.rules import lifecycle, proof, usage
from narness.rules.lifecycle import Conflict
from narness.rules.model import Rule
from narness.rules.usage import USES
from narness.server import safe_regex
from narness.server.member_view import MemberView, Page
from narness.server.refusals import Full, Missing
from narness.server.tables import Edition, Receipt, StoredRule, Use
from narness.system.errors import Error

MOST_PENDING = 500
MOST_PENDING_EACH = 100
MOST_IN_FORCE = 5000
RULE_BYTES = 16 * 1024
SURROGATE = re.compile(r"[\ud800-\udfff]")

prove = partial(proof.prove, engine=safe_regex.engine)


def rule_of(row: StoredRule | Edition) -> Rule:
    return _parsed(row.body)


def find(view: MemberView, id: str) -> StoredRule:
    return view.one(StoredRule, StoredRule.id == id, f"rule `{id}`")


def proposed_in(view: MemberView, repository: str) -> ColumnElement[bool]:
    """Of the rules that a repository proposed, though another may have been first."""
    sent = select(Receipt.rule).filter_by(workspace=view.workspace.id, repository=repository)
    return or_(StoredRule.repository == repository, StoredRule.id.in_(sent))


def repositories(view: MemberView, rows: Sequence[StoredRule]) -> dict[str, list[str]]:
    """By rule, all that proposed it."""
    found = {row.id: [row.repository] for row in rows}
    for each in view.rows(Receipt, Receipt.duplicate, Receipt.rule.in_(found)):
        if each.repository is not None and each.repository not in found[each.rule]:
            found[each.rule].append(each.repository)
    return found


def neighbours(view: MemberView, repository: str) -> list[Rule]:
    """The rules and proposals that an agent in this repository could meet."""
    nearby = [] if view.workspace.share_rules else [proposed_in(view, repository)]
    return list(map(rule_of, view.rows(StoredRule, StoredRule.status.in_(("pending", "approved")), *nearby)))


def vetted(table: object, member: str) -> Rule:
    """A proposal as it may be stored, whatever the sender claimed. This is slow, so no lock is held."""
    if SURROGATE.search(sent := json.dumps(table, ensure_ascii=False)):
        raise Error("the proposal is not valid Unicode, so no client could store it")
    if len(sent.encode()) > RULE_BYTES:
        raise Error(f"a proposal has at most {RULE_BYTES // 1024} KB")
    undecided = replace(Rule.from_table(table), status="pending", version=1, decided_by="", decision="")
    lifecycle.vet(rule := replace(undecided, anyway=False, proposed_by=member), prove)
    return rule


def propose(view: MemberView, rule: Rule, repository: str, key: str) -> Receipt:
    if sent := view.rows(Receipt, Receipt.member == view.member.name, Receipt.key == key):
        return sent[0]
    twin = lifecycle.twin(rule, neighbours(view, repository))
    is_only_words = not (rule.check or rule.amends)
    is_duplicate = bool(twin and (is_only_words or rule.check == twin.check))
    id = twin.id if twin and is_duplicate else _add_pending(view, rule, repository)
    return view.add(
        Receipt(member=view.member.name, key=key, rule=id, duplicate=is_duplicate, repository=repository)
    )


def note_repeats(view: MemberView, ids: Sequence[str], repository: str) -> None:
    """Only while rules are shared: otherwise this would bring one to a repository without a review."""
    if view.workspace.share_rules:
        for row in view.rows(StoredRule, StoredRule.id.in_(ids), ~proposed_in(view, repository)):
            sent = {"member": view.member.name, "key": uuid4().hex, "repository": repository}
            view.add(Receipt(rule=row.id, duplicate=True, **sent))


def approve(view: MemberView, id: str, expected: int, reason: str, *, anyway: bool) -> Rule:
    proposal = _expecting(view, id, expected)
    target = rule_of(find(view, proposal.amends.rule)) if proposal.amends else None
    published = select(func.count(distinct(Edition.rule))).where(
        Edition.workspace == view.workspace.id, Edition.until.is_(None)
    )
    if not target and (view.session.scalar(published) or 0) >= MOST_IN_FORCE:
        raise Full(f"a workspace has at most {MOST_IN_FORCE} rules in force")
    changed = lifecycle.approved(proposal, target, view.member.name, reason, anyway=anyway, prove=prove)
    view.record(
        "approved anyway" if changed[-1].anyway else "approved", id, changed[-1].decision, proposal.text
    )
    return _store(view, changed)


def reject(view: MemberView, id: str, expected: int, reason: str) -> Rule:
    rule = lifecycle.rejected(_expecting(view, id, expected), view.member.name, reason)
    view.record("rejected", id, rule.decision, rule.text)
    return _store(view, [rule])


def retire(view: MemberView, id: str, expected: int, reason: str) -> Rule:
    rule = lifecycle.retired(_expecting(view, id, expected), view.member.name, reason)
    view.record("retired", id, rule.decision, rule.text)
    return _store(view, [rule])


def in_force(view: MemberView, revision: int, repository: str | None, page: Page) -> Sequence[Edition]:
    """With no repository, those of all."""
    if revision > view.workspace.revision:
        raise Missing(f"there is no revision {revision}: the newest is {view.workspace.revision}")
    then = [Edition.since <= revision, or_(Edition.until.is_(None), Edition.until > revision)]
    there: ColumnElement[bool]
    if repository is None:  # a rule has an edition for each of its repositories
        firsts = select(func.min(Edition.number)).where(Edition.workspace == view.workspace.id, *then)
        there = Edition.number.in_(firsts.group_by(Edition.rule))
    else:
        there = or_(Edition.only_in.is_(None), Edition.only_in == repository)
    return view.rows(Edition, *then, there, page=page)


def republish(view: MemberView) -> None:
    """After a change to which repositories get which rules."""
    _publish(view, view.rows(StoredRule, StoredRule.status == "approved"))


def report_use(view: MemberView, clone: str, totals: Mapping[str, Mapping[usage.Use, int]]) -> None:
    own = {row.rule: row for row in view.rows(Use, Use.member == view.member.name, Use.clone == clone)}
    for stored in view.rows(StoredRule, StoredRule.id.in_(totals)):
        row = own.get(stored.id) or view.add(Use(member=view.member.name, clone=clone, rule=stored.id))
        for use in USES:
            setattr(row, use, max(totals[stored.id].get(use, 0), getattr(row, use) or 0))


def use(view: MemberView) -> dict[str, dict[str, int]]:
    sums = select(Use.rule, *(func.sum(getattr(Use, each)) for each in USES)).group_by(Use.rule)
    rows = view.session.execute(sums.where(Use.workspace == view.workspace.id))
    return {rule: dict(zip(USES, counts, strict=True)) for rule, *counts in rows}


def _add_pending(view: MemberView, rule: Rule, repository: str) -> str:
    if rule.amends:
        lifecycle.expect_in_force(_expecting(view, rule.amends.rule, rule.amends.version))
    senders = [rule_of(row).proposed_by for row in view.rows(StoredRule, StoredRule.status == "pending")]
    if len(senders) >= MOST_PENDING or senders.count(rule.proposed_by) >= MOST_PENDING_EACH:
        raise Full(
            f"at most {MOST_PENDING} proposals can wait for review, {MOST_PENDING_EACH} of each member"
        )
    rule = rule.renamed(lambda id: bool(view.count(StoredRule, StoredRule.id == id)))
    view.add(StoredRule(id=rule.id, repository=repository, status=rule.status, body=json.dumps(rule.table())))
    view.record("proposed", rule.id, text=rule.text)
    return rule.id


def _expecting(view: MemberView, id: str, version: int) -> Rule:
    if (rule := rule_of(find(view, id))).version != version:
        raise Conflict(f"`{id}` is at version {rule.version}, not {version}: look at it again")
    return rule


def _store(view: MemberView, changed: list[Rule]) -> Rule:
    rows = [find(view, rule.id) for rule in changed]
    for row, rule in zip(rows, changed, strict=True):
        row.status, row.body = rule.status, json.dumps(rule.table())
    if changed[0].status != "rejected":
        _publish(view, rows)
    return changed[0]


def _publish(view: MemberView, rows: Sequence[StoredRule]) -> None:
    workspace = view.workspace
    workspace.revision += 1
    for edition in view.rows(Edition, Edition.until.is_(None), Edition.rule.in_([row.id for row in rows])):
        edition.until = workspace.revision
    proposers = repositories(view, rows)
    for row in rows:
        if (rule := rule_of(row)).in_force:
            body = json.dumps(replace(rule, evidence=()).table())  # quotes are for the reviewer alone
            for only_in in [None] if workspace.share_rules else proposers[row.id]:
                view.add(Edition(rule=row.id, only_in=only_in, body=body, since=workspace.revision))


@lru_cache(maxsize=4 * MOST_IN_FORCE)
def _parsed(body: str) -> Rule:
    return Rule.from_table(json.loads(body))
