"""A workspace's rules. What a decision does is `lifecycle`'s business: this stores the outcome."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from sqlalchemy import func, or_, select

from narness.rules import lifecycle, trial, usage
from narness.rules.lifecycle import Conflict
from narness.rules.model import Rule
from narness.rules.usage import USES
from narness.server import linear
from narness.server.office import Office, Page
from narness.server.refusals import Full, Missing
from narness.server.tables import Edition, Receipt, StoredRule, Use
from narness.system.errors import Error

MOST_PENDING = 500
MOST_PENDING_EACH = 100
MOST_IN_FORCE = 5000
RULE_BYTES = 16 * 1024
SURROGATE = re.compile(r"[\ud800-\udfff]")

prove = partial(trial.prove, engine=linear.engine)


def rule_of(row: StoredRule | Edition) -> Rule:
    return _parsed(row.body)


def find(office: Office, id: str) -> StoredRule:
    return office.one(StoredRule, StoredRule.id == id, f"rule `{id}`")


def neighbours(office: Office, repository: str) -> list[Rule]:
    """The rules and proposals that an agent in this repository could meet."""
    nearby = [] if office.workspace.share_rules else [StoredRule.repository == repository]
    return list(
        map(rule_of, office.rows(StoredRule, StoredRule.status.in_(("pending", "approved")), *nearby))
    )


def vetted(table: object, member: str) -> Rule:
    """A proposal as it may be stored, whatever the sender claimed. This is slow, so no lock is held."""
    if SURROGATE.search(sent := json.dumps(table, ensure_ascii=False)):
        raise Error("the proposal is not valid Unicode, so no client could store it")
    if len(sent.encode()) > RULE_BYTES:
        raise Error(f"a proposal has at most {RULE_BYTES // 1024} KB")
    undecided = replace(Rule.from_table(table), status="pending", version=1, decided_by="", decision="")
    lifecycle.vet(rule := replace(undecided, anyway=False, proposed_by=member), prove)
    return rule


def propose(office: Office, rule: Rule, repository: str, key: str) -> Receipt:
    if sent := office.rows(Receipt, Receipt.member == office.member.name, Receipt.key == key):
        return sent[0]
    twin = lifecycle.twin(rule, neighbours(office, repository))
    is_only_words = not (rule.check or rule.amends)
    is_duplicate = bool(twin and (is_only_words or rule.check == twin.check))
    id = twin.id if twin and is_duplicate else _file(office, rule, repository)
    return office.add(Receipt(member=office.member.name, key=key, rule=id, duplicate=is_duplicate))


def approve(office: Office, id: str, expected: int, reason: str, *, anyway: bool) -> Rule:
    proposal = _expecting(office, id, expected)
    target = rule_of(find(office, proposal.amends.rule)) if proposal.amends else None
    if not target and office.count(Edition, Edition.until.is_(None)) >= MOST_IN_FORCE:
        raise Full(f"a workspace has at most {MOST_IN_FORCE} rules in force")
    changed = lifecycle.approved(proposal, target, office.member.name, reason, anyway=anyway, prove=prove)
    office.record("approved anyway" if changed[-1].anyway else "approved", id, changed[-1].decision)
    return _store(office, changed)


def reject(office: Office, id: str, expected: int, reason: str) -> Rule:
    rule = lifecycle.rejected(_expecting(office, id, expected), office.member.name, reason)
    office.record("rejected", id, rule.decision)
    return _store(office, [rule])


def retire(office: Office, id: str, expected: int, reason: str) -> Rule:
    rule = lifecycle.retired(_expecting(office, id, expected), office.member.name, reason)
    office.record("retired", id, rule.decision)
    return _store(office, [rule])


def in_force(office: Office, revision: int, repository: str | None, page: Page) -> Sequence[Edition]:
    """With no repository, those of all."""
    if revision > office.workspace.revision:
        raise Missing(f"there is no revision {revision}: the newest is {office.workspace.revision}")
    then = [Edition.since <= revision, or_(Edition.until.is_(None), Edition.until > revision)]
    there = [] if repository is None else [or_(Edition.only_in.is_(None), Edition.only_in == repository)]
    return office.rows(Edition, *then, *there, page=page)


def republish(office: Office) -> None:
    """After a change to which repositories get which rules."""
    _publish(office, office.rows(StoredRule, StoredRule.status == "approved"))


def report_use(office: Office, clone: str, totals: Mapping[str, Mapping[usage.Use, int]]) -> None:
    own = {row.rule: row for row in office.rows(Use, Use.member == office.member.name, Use.clone == clone)}
    for stored in office.rows(StoredRule, StoredRule.id.in_(totals)):
        row = own.get(stored.id) or office.add(Use(member=office.member.name, clone=clone, rule=stored.id))
        for use in USES:
            setattr(row, use, max(totals[stored.id].get(use, 0), getattr(row, use) or 0))


def use(office: Office) -> dict[str, dict[str, int]]:
    sums = select(Use.rule, *(func.sum(getattr(Use, each)) for each in USES)).group_by(Use.rule)
    rows = office.session.execute(sums.where(Use.workspace == office.workspace.id))
    return {rule: dict(zip(USES, counts, strict=True)) for rule, *counts in rows}


def _file(office: Office, rule: Rule, repository: str) -> str:
    if rule.amends:
        lifecycle.expect_in_force(_expecting(office, rule.amends.rule, rule.amends.version))
    senders = [rule_of(row).proposed_by for row in office.rows(StoredRule, StoredRule.status == "pending")]
    if len(senders) >= MOST_PENDING or senders.count(rule.proposed_by) >= MOST_PENDING_EACH:
        raise Full(
            f"at most {MOST_PENDING} proposals can wait for review, {MOST_PENDING_EACH} of each member"
        )
    rule = rule.renamed(lambda id: bool(office.count(StoredRule, StoredRule.id == id)))
    office.add(
        StoredRule(id=rule.id, repository=repository, status=rule.status, body=json.dumps(rule.table()))
    )
    office.record("proposed", rule.id)
    return rule.id


def _expecting(office: Office, id: str, version: int) -> Rule:
    if (rule := rule_of(find(office, id))).version != version:
        raise Conflict(f"`{id}` is at version {rule.version}, not {version}: look at it again")
    return rule


def _store(office: Office, changed: list[Rule]) -> Rule:
    rows = [find(office, rule.id) for rule in changed]
    for row, rule in zip(rows, changed, strict=True):
        row.status, row.body = rule.status, json.dumps(rule.table())
    if changed[0].status != "rejected":
        _publish(office, rows)
    return changed[0]


def _publish(office: Office, rows: Sequence[StoredRule]) -> None:
    workspace = office.workspace
    workspace.revision += 1
    for edition in office.rows(Edition, Edition.until.is_(None), Edition.rule.in_([row.id for row in rows])):
        edition.until = workspace.revision
    for row in rows:
        if (rule := rule_of(row)).in_force:
            body = json.dumps(replace(rule, evidence=()).table())  # quotes are for the reviewer alone
            only_in = None if workspace.share_rules else row.repository
            office.add(Edition(rule=row.id, only_in=only_in, body=body, since=workspace.revision))


@lru_cache(maxsize=4 * MOST_IN_FORCE)
def _parsed(body: str) -> Rule:
    return Rule.from_table(json.loads(body))
