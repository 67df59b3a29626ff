"""The review page and its forms."""

import hmac
from typing import Annotated, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from narness.rules import card
from narness.server import access, filter_store, rendering, team_rules, workspaces
from narness.server.access import Role
from narness.server.admission import COOKIE
from narness.server.member_view import MemberView, Page
from narness.server.refusals import Forbidden
from narness.server.routes import Calling, Count, Data, Name, following
from narness.server.tables import Decision, Miss, StoredFilter, StoredRule, Token

SHOWN_PROPOSALS, SHOWN_RULES, SHOWN_ROWS = 20, 50, 20

Text = Annotated[str, Form(max_length=500)]
Tick = Annotated[bool, Form()]
Version = Annotated[Count, Form()]
Action = Annotated[Literal["approve", "reject"], Form()]


def _form_key(request: Request) -> str:
    """Another site can make a browser send its cookie, but cannot read this."""
    return access.hashed(f"form {request.cookies.get(COOKIE)} {request.headers.get('authorization')}")


def _is_from_elsewhere(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return bool(origin) and urlsplit(origin).netloc != request.headers.get("host")


async def _expect_own_form(request: Request, key: Text = "") -> None:
    if _is_from_elsewhere(request) or not hmac.compare_digest(key.encode(), _form_key(request).encode()):
        raise Forbidden("the form did not come from this page: reload it, and try again")


router = APIRouter()
OWN_FORM = [Depends(_expect_own_form)]


@router.get("/sign-in")
def sign_in_form() -> Response:
    return rendering.sign_in(200)


@router.post("/sign-in")
def sign_in(request: Request, token: Text = "") -> Response:
    database = request.app.state.database
    if _is_from_elsewhere(request):
        return rendering.sign_in(403, "That form came from another site.")
    if not (member := access.identify(database, token.strip())):
        return rendering.sign_in(401, "That token is unknown, or was revoked.")
    response, secure = _back(), request.url.scheme == "https"
    visit = access.begin_visit(database, member)
    response.set_cookie(COOKIE, visit, access.VISIT_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/review/sign-out", dependencies=OWN_FORM)
def sign_out(caller: Calling, request: Request) -> Response:
    access.end_visit(caller.database, caller.member, request.cookies.get(COOKIE, ""))
    return RedirectResponse("/sign-in", 303)


@router.get("/")
def review(caller: Calling, request: Request, pending: Count = 0, rules: Count = 0) -> Response:
    request.app.state.statistics.flush()
    with caller.reading() as view:
        is_owner = view.member.role == "owner"
        return rendering.page(
            "review",
            key=_form_key(request),
            workspace=view.workspace,
            member=view.member,
            is_owner=is_owner,
            pending=_pending(view, Page(pending, SHOWN_PROPOSALS)),
            in_force=_in_force(view, Page(rules, SHOWN_RULES)),
            filters=list(
                map(filter_store.described, view.rows(StoredFilter, StoredFilter.status != "rejected"))
            ),
            misses=view.top(Miss, Miss.characters, SHOWN_ROWS),
            history=view.top(Decision, Decision.number, SHOWN_ROWS),
            tokens=view.rows(Token, ~Token.revoked) if is_owner else (),
        )


@router.post("/review/proposals/{id}", dependencies=OWN_FORM)
def decide(
    caller: Calling, id: str, action: Action, version: Version, reason: Text = "", anyway: Tick = False
) -> Response:
    with caller.deciding() as view:
        if action == "approve":
            team_rules.approve(view, id, version, reason, anyway=anyway)
        else:
            team_rules.reject(view, id, version, reason)
    return _back("pending")


@router.post("/review/rules/{id}", dependencies=OWN_FORM)
def retire_rule(caller: Calling, id: str, version: Version, reason: Text = "") -> Response:
    with caller.deciding() as view:
        team_rules.retire(view, id, version, reason)
    return _back("rules")


@router.post("/review/filters/{id}", dependencies=OWN_FORM)
def decide_filter(caller: Calling, id: str, action: Action) -> Response:
    with caller.deciding() as view:
        filter_store.decide(view, id, approved=action == "approve")
    return _back("filters")


@router.post("/review/settings", dependencies=OWN_FORM)
def save_settings(
    caller: Calling, learning: Tick = False, send_quotes: Tick = False, share_rules: Tick = False
) -> Response:
    with caller.deciding() as view:
        workspaces.configure(
            view, {"learning": learning, "send_quotes": send_quotes, "share_rules": share_rules}
        )
    return _back("settings")


@router.post("/review/tokens", dependencies=OWN_FORM)
def issue_token(caller: Calling, member: Annotated[Name, Form()], role: Annotated[Role, Form()]) -> Response:
    with caller.deciding() as view:
        _, secret = workspaces.invite(view, member, role)
    return rendering.page(
        "message", title=f"The token of {member}", text="It is shown only now.", secret=secret
    )


@router.post("/review/tokens/{id}", dependencies=OWN_FORM)
def revoke_token(caller: Calling, id: Count) -> Response:
    with caller.deciding() as view:
        workspaces.revoke(view, id)
    return _back("members")


def _pending(view: MemberView, page: Page) -> Data:
    waiting = StoredRule.status == "pending"
    rows = view.rows(StoredRule, waiting, page=page)
    nearby = {name: team_rules.neighbours(view, name) for name in {row.repository for row in rows}}
    cards = [
        card.brief(team_rules.rule_of(row), nearby[row.repository]) | {"repository": row.repository}
        for row in rows
    ]
    return {"cards": cards, "count": view.count(StoredRule, waiting), "next": following(rows, page)}


def _in_force(view: MemberView, page: Page) -> Data:
    rows, use = team_rules.in_force(view, view.workspace.revision, None, page), team_rules.use(view)
    shown = [
        {"rule": team_rules.rule_of(row), "only_in": row.only_in, "use": use.get(row.rule, {})}
        for row in rows
    ]
    return {"rows": shown, "next": following(rows, page)}


def _back(section: str = "") -> Response:
    return RedirectResponse(f"/#{section}" if section else "/", 303)
