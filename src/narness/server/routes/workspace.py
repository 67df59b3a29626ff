"""The workspace itself: settings, tokens and history."""

from fastapi import APIRouter

from narness.server import filter_store, workspaces
from narness.server.access import Role
from narness.server.member_view import MemberView
from narness.server.routes import Body, Calling, Count, Data, Name, Paging, following
from narness.server.tables import Decision, Token

router = APIRouter()


class Settings(Body):
    learning: bool | None = None
    send_quotes: bool | None = None
    share_rules: bool | None = None


class Invitation(Body):
    member: Name
    role: Role = "member"


@router.get("/health")
async def health() -> Data:
    return {"status": "ok"}


@router.get("/workspace")
def describe(caller: Calling) -> Data:
    with caller.reading() as view:
        return _described(view)


@router.patch("/workspace")
def configure(caller: Calling, settings: Settings) -> Data:
    with caller.deciding() as view:
        workspaces.configure(view, settings.model_dump(exclude_none=True))
        return _described(view)


@router.get("/tokens")
def tokens(caller: Calling, page: Paging) -> Data:
    with caller.reading() as view:
        view.expect_owner()
        rows = view.rows(Token, page=page)
        return {"tokens": list(map(_token, rows)), "next": following(rows, page)}


@router.post("/tokens", status_code=201)
def invite(caller: Calling, invitation: Invitation) -> Data:
    with caller.deciding() as view:
        token, secret = workspaces.invite(view, invitation.member, invitation.role)
        return {**_token(token), "token": secret}


@router.delete("/tokens/{id}")
def revoke(caller: Calling, id: Count) -> Data:
    with caller.deciding() as view:
        return _token(workspaces.revoke(view, id))


@router.get("/history")
def history(caller: Calling, page: Paging) -> Data:
    with caller.reading() as view:
        rows, keys = view.rows(Decision, page=page), ("at", "member", "action", "subject", "reason", "text")
        return {
            "history": [{key: getattr(row, key) for key in keys} for row in rows],
            "next": following(rows, page),
        }


def _described(view: MemberView) -> Data:
    own = {key: getattr(view.workspace, key) for key in ("id", "name", "revision", *workspaces.SETTINGS)}
    own["built_in_filters"] = filter_store.built_in_statuses(view)
    return {"version": 1, **own, "member": view.member.name, "role": view.member.role}


def _token(row: Token) -> Data:
    return {"id": row.number, **{key: getattr(row, key) for key in ("member", "role", "revoked", "created")}}
