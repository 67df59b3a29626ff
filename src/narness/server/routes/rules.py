"""Team rules. comb's clients know filters as `/rules`, so these are `/team-rules`."""

import json
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from narness.rules.usage import Use
from narness.server import team_rules
from narness.server.routes import Body, Calling, Count, Data, Name, Paging, following
from narness.server.tables import StoredRule

router = APIRouter()


class Proposal(Body):
    key: Annotated[Name, Field(min_length=1, description="The same for a resend, which then counts once")]
    repository: Name = ""
    rule: Data


class Repeats(Body):
    repository: Name
    rules: Annotated[list[Name], Field(max_length=team_rules.MOST_PENDING_EACH)]


class Verdict(Body):
    expected_version: Count
    reason: Annotated[str, Field(max_length=500)] = ""


class Approval(Verdict):
    anyway: bool = False


class Usage(Body):
    clone: Name
    rules: Annotated[dict[Name, dict[Use, Count]], Field(max_length=team_rules.MOST_IN_FORCE)]


@router.post("/proposals", status_code=201)
def propose(caller: Calling, proposal: Proposal) -> Data:
    rule = team_rules.vetted(proposal.rule, caller.member.name)
    with caller.writing() as view:
        rule = rule if view.workspace.send_quotes else replace(rule, evidence=())
        receipt = team_rules.propose(view, rule, proposal.repository, proposal.key)
        return {"id": receipt.rule, "duplicate": receipt.duplicate}


@router.post("/repeats")
def note_repeats(caller: Calling, repeats: Repeats) -> Data:
    """The rules that were proposed in a clone which had them already, and so sent no proposal."""
    with caller.writing() as view:
        team_rules.note_repeats(view, repeats.rules, repeats.repository)
    return {}


@router.get("/proposals")
def proposals(
    caller: Calling,
    page: Paging,
    repository: Name | None = None,
    id: Annotated[list[str] | None, Query(max_length=100)] = None,
) -> Data:
    """Those that are pending; or with `id`, the named ones as they stand now."""
    with caller.reading() as view:
        wanted = [StoredRule.id.in_(id) if id else StoredRule.status == "pending"]
        if repository is not None and not view.workspace.share_rules:
            wanted.append(team_rules.proposed_in(view, repository))
        rows = view.rows(StoredRule, *wanted, page=page)
        return {"proposals": [json.loads(row.body) for row in rows], "next": following(rows, page)}


@router.post("/proposals/{id}/approve")
def approve(caller: Calling, id: str, verdict: Approval) -> Data:
    with caller.deciding() as view:
        return team_rules.approve(
            view, id, verdict.expected_version, verdict.reason, anyway=verdict.anyway
        ).table()


@router.post("/proposals/{id}/reject")
def reject(caller: Calling, id: str, verdict: Verdict) -> Data:
    with caller.deciding() as view:
        return team_rules.reject(view, id, verdict.expected_version, verdict.reason).table()


@router.get("/team-rules")
def in_force(
    caller: Calling, page: Paging, repository: Name | None = None, revision: Count | None = None
) -> Response:
    with caller.reading() as view:
        revision = view.workspace.revision if revision is None else revision
        rows = team_rules.in_force(view, revision, repository, page)
        head = json.dumps({"revision": revision, "next": following(rows, page)})
        # Every client asks for this, and the rules are JSON already.
        return Response(
            f'{head[:-1]}, "rules": [{",".join(row.body for row in rows)}]}}', media_type="application/json"
        )


@router.post("/team-rules/{id}/retire")
def retire(caller: Calling, id: str, verdict: Verdict) -> Data:
    with caller.deciding() as view:
        return team_rules.retire(view, id, verdict.expected_version, verdict.reason).table()


@router.get("/usage")
def usage(caller: Calling) -> Data:
    with caller.reading() as view:
        return {"rules": team_rules.use(view)}


@router.put("/usage")
def report_usage(caller: Calling, usage: Usage) -> Data:
    with caller.writing() as view:
        team_rules.report_use(view, usage.clone, usage.rules)
    return {}
