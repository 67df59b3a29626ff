"""An owner's forms. Each may arrive twice, or from a tab that is out of date."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from narness.rules.lifecycle import Conflict, Flagged
from narness.rules.model import Rule
from narness.server import filter_store, refusals, team_rules, workspaces
from narness.server.access import Role
from narness.server.filter_store import Status
from narness.server.member_view import Caller, MemberView
from narness.server.page import problems, showing, visits
from narness.server.page.place import Place
from narness.server.routes import Calling, Count, Name
from narness.server.routes.signing_in import OWN_FORM, Text
from narness.system.errors import Error

UNTICKED = "this proposal weakens verification: if that is meant, tick “Approve it anyway”, and approve again"

Tick = Annotated[bool, Form()]
Version = Annotated[Count, Form()]
Action = Annotated[Literal["approve", "reject"], Form()]

router = APIRouter(dependencies=OWN_FORM)


@router.post("/review/proposals/{id}")
def decide(
    caller: Calling,
    request: Request,
    id: str,
    action: Action,
    version: Version,
    reason: Text = "",
    anyway: Tick = False,
) -> Response:
    def act(view: MemberView) -> str:
        status = "approved" if action == "approve" else "rejected"
        rule = team_rules.rule_of(team_rules.find(view, id))
        if not rule.is_open:
            return _decided_before(view, rule, status)
        if action == "approve":
            team_rules.approve(view, id, version, reason, anyway=anyway)
        else:
            team_rules.reject(view, id, version, reason)
        return _outcome(status, rule)

    return _in_place(caller, request, act, reason)


@router.post("/review/rules/{id}")
def retire_rule(caller: Calling, request: Request, id: str, version: Version, reason: Text = "") -> Response:
    def act(view: MemberView) -> str:
        if (rule := team_rules.rule_of(team_rules.find(view, id))).status == "retired":
            return _decided_before(view, rule, "retired")
        return _outcome("retired", team_rules.retire(view, id, version, reason))

    return _in_place(caller, request, act, reason)


@router.post("/review/filters/{id}")
def decide_filter(
    caller: Calling, request: Request, id: str, action: Action, seen: Annotated[Status | None, Form()] = None
) -> Response:
    def act(view: MemberView) -> str:
        approved = action == "approve"
        row = filter_store.decide(
            view, id, approved=approved, expected=seen or ("candidate" if approved else None)
        )
        if row.status == "rejected":
            return f"Rejected the filter `{id}`. Clones drop it at their next sync. You can restore it."
        return f"{'Restored' if seen in ('rejected', 'off') else 'Approved'} the filter `{id}`."

    return _in_place(caller, request, act)


@router.post("/review/settings")
def save_settings(
    caller: Calling,
    request: Request,
    learning: Tick = False,
    send_quotes: Tick = False,
    share_rules: Tick = False,
    seen: Text = "",
) -> Response:
    """`seen` says how the form began, as in `learning=False`. Only what differs from that is saved."""
    ticks = {"learning": learning, "send_quotes": send_quotes, "share_rules": share_rules}
    changed = {name: on for name, on in ticks.items() if f"{name}={on}" not in seen.split()}

    def act(view: MemberView) -> str:
        workspaces.configure(view, changed)
        said = ", ".join(f"`{name}` is {'on' if on else 'off'}" for name, on in changed.items())
        return f"Saved: {said}." if changed else "You changed no setting."

    return _in_place(caller, request, act)


@router.post("/review/tokens")
def issue_token(
    caller: Calling,
    request: Request,
    member: Annotated[Name, Form()],
    role: Annotated[Role, Form()],
    once: Text = "",
) -> Response:
    def act(view: MemberView) -> Response:
        secret = visits.token_for(request, once, member, role) if once else ""
        token, secret = workspaces.invite(view, member, role, secret)
        return showing.framed(view, request, "token", token=token, secret=secret)

    return _in_place(caller, request, act)


@router.post("/review/tokens/{id}")
def revoke_token(caller: Calling, request: Request, id: Count, confirmed: Tick = False) -> Response:
    def act(view: MemberView) -> str | Response:
        if id == view.member.token and not confirmed:
            return showing.framed(view, request, "own_token", token=workspaces.revocable(view, id))
        return f"Revoked a token: {workspaces.revoke(view, id).member}"

    return _in_place(caller, request, act)


def _in_place(
    caller: Caller, request: Request, act: Callable[[MemberView], str | Response], typed: str = ""
) -> Response:
    """Back to where the form was, with what `act` says or with why it failed. It may give a page instead."""
    try:
        with caller.deciding() as view:
            outcome = act(view)
    except refusals.Forbidden:
        raise
    except Error as error:
        why = UNTICKED if isinstance(error, Flagged) else str(error)
        problem = f"{problems.NOT_DONE}. {problems.sentence(why)}"
        # After a conflict another row may be in that place, and the reason is not about it.
        is_same_row = isinstance(error, Flagged) or not isinstance(error, Conflict | refusals.Missing)
        return showing.view(caller, request, refusals.status_of(error), problem, typed * is_same_row)
    return visits.tell(request, Place.of(request).url(), outcome) if isinstance(outcome, str) else outcome


def _decided_before(view: MemberView, rule: Rule, wanted: str) -> str:
    """A second click on one's own decision is as good as the first."""
    if rule.status != wanted:
        raise Conflict(f"`{rule.id}` was already {rule.status} by {rule.decided_by}")
    if rule.decided_by == view.member.name:
        return _outcome(wanted, rule)
    return f"Already {wanted} by {rule.decided_by}: {rule.text}"


def _outcome(status: str, rule: Rule) -> str:
    what = " the retirement" if rule.retires else " the edit" if rule.amends else ""
    return f"{status.capitalize()}{what}: {rule.text}"
