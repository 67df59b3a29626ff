"""Team rules. comb's clients know filters as `/rules`, so these are `/team-rules`."""

import json
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from narness.rules.usage import Use
from narness.server import team_rules
from narness.server.routes import Body, Count, Data, Entrance, Name, Paging, following
from narness.server.tables import StoredRule

router = APIRouter()


class Proposal(Body):
    key: Annotated[Name, Field(min_length=1, description="The same for a resend, which then counts once")]
    repository: Name = ""
    rule: Data


class Verdict(Body):
    expected_version: Count
    reason: Annotated[str, Field(max_length=500)] = ""


class Approval(Verdict):
    anyway: bool = False


class Usage(Body):
    clone: Name
    rules: Annotated[dict[Name, dict[Use, Count]], Field(max_length=team_rules.MOST_IN_FORCE)]


@router.post("/proposals", status_code=201)
def propose(door: Entrance, proposal: Proposal) -> Data:
    rule = team_rules.vetted(proposal.rule, door.member.name)
    with door.writing() as office:
        rule = rule if office.workspace.send_quotes else replace(rule, evidence=())
        receipt = team_rules.propose(office, rule, proposal.repository, proposal.key)
        return {"id": receipt.rule, "duplicate": receipt.duplicate}


@router.get("/proposals")
def proposals(
    door: Entrance,
    page: Paging,
    repository: Name | None = None,
    id: Annotated[list[str] | None, Query(max_length=100)] = None,
) -> Data:
    """Those that are pending; or with `id`, the named ones as they stand now."""
    with door.reading() as office:
        wanted = [StoredRule.id.in_(id) if id else StoredRule.status == "pending"]
        if repository is not None and not office.workspace.share_rules:
            wanted.append(StoredRule.repository == repository)
        rows = office.rows(StoredRule, *wanted, page=page)
        return {"proposals": [json.loads(row.body) for row in rows], "next": following(rows, page)}


@router.post("/proposals/{id}/approve")
def approve(door: Entrance, id: str, verdict: Approval) -> Data:
    with door.deciding() as office:
        return team_rules.approve(
            office, id, verdict.expected_version, verdict.reason, anyway=verdict.anyway
        ).table()


@router.post("/proposals/{id}/reject")
def reject(door: Entrance, id: str, verdict: Verdict) -> Data:
    with door.deciding() as office:
        return team_rules.reject(office, id, verdict.expected_version, verdict.reason).table()


@router.get("/team-rules")
def in_force(
    door: Entrance, page: Paging, repository: Name | None = None, revision: Count | None = None
) -> Response:
    with door.reading() as office:
        revision = office.workspace.revision if revision is None else revision
        rows = team_rules.in_force(office, revision, repository, page)
        head = json.dumps({"revision": revision, "next": following(rows, page)})
        # Every client asks for this, and the rules are JSON already.
        return Response(
            f'{head[:-1]}, "rules": [{",".join(row.body for row in rows)}]}}', media_type="application/json"
        )


@router.post("/team-rules/{id}/retire")
def retire(door: Entrance, id: str, verdict: Verdict) -> Data:
    with door.deciding() as office:
        return team_rules.retire(office, id, verdict.expected_version, verdict.reason).table()


@router.get("/usage")
def usage(door: Entrance) -> Data:
    with door.reading() as office:
        return {"rules": team_rules.use(office)}


@router.put("/usage")
def report_usage(door: Entrance, usage: Usage) -> Data:
    with door.writing() as office:
        team_rules.report_use(office, usage.clone, usage.rules)
    return {}
