"""The workspace itself: settings, tokens and history."""

from fastapi import APIRouter

from narness.server import workspaces
from narness.server.access import Role
from narness.server.office import Office
from narness.server.routes import Body, Count, Data, Entrance, Name, Paging, following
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
def describe(door: Entrance) -> Data:
    with door.reading() as office:
        return _described(office)


@router.patch("/workspace")
def configure(door: Entrance, settings: Settings) -> Data:
    with door.deciding() as office:
        workspaces.configure(office, settings.model_dump(exclude_none=True))
        return _described(office)


@router.get("/tokens")
def tokens(door: Entrance, page: Paging) -> Data:
    with door.reading() as office:
        office.expect_owner()
        rows = office.rows(Token, page=page)
        return {"tokens": list(map(_token, rows)), "next": following(rows, page)}


@router.post("/tokens", status_code=201)
def invite(door: Entrance, invitation: Invitation) -> Data:
    with door.deciding() as office:
        token, secret = workspaces.invite(office, invitation.member, invitation.role)
        return {**_token(token), "token": secret}


@router.delete("/tokens/{id}")
def revoke(door: Entrance, id: Count) -> Data:
    with door.deciding() as office:
        return _token(workspaces.revoke(office, id))


@router.get("/history")
def history(door: Entrance, page: Paging) -> Data:
    with door.reading() as office:
        rows, keys = office.rows(Decision, page=page), ("at", "member", "action", "subject", "reason")
        return {
            "history": [{key: getattr(row, key) for key in keys} for row in rows],
            "next": following(rows, page),
        }


def _described(office: Office) -> Data:
    own = {key: getattr(office.workspace, key) for key in ("id", "name", "revision", *workspaces.SETTINGS)}
    return {"version": 1, **own, "member": office.member.name, "role": office.member.role}


def _token(row: Token) -> Data:
    return {"id": row.number, **{key: getattr(row, key) for key in ("member", "role", "revoked", "created")}}
