"""Tokens and browsers' visits, both stored as hashes, and who stands behind each."""

import hashlib
import secrets
import time
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from narness.server.database import Database
from narness.server.tables import Token, Visit, Workspace

VISIT_SECONDS = 12 * 60 * 60

Role = Literal["owner", "member"]


class Member(NamedTuple):
    token: int
    workspace: str
    name: str
    role: str
    filter_revision: int  # it comes with every request, so that matching needs no query of its own


_MEMBERS = (
    select(Token.number, Token.workspace, Token.member, Token.role, Workspace.filter_revision)
    .join(Workspace)
    .where(~Token.revoked)
)
_BY_TOKEN = _MEMBERS.where(Token.hash == bindparam("hash"))
_BY_VISIT = _MEMBERS.join(Visit).where(Visit.hash == bindparam("hash"), Visit.expires > bindparam("now"))


def hashed(secret: str) -> str:
    """Secrets here are random and long, so a fast hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def identify(database: Database, secret: str, *, is_visit: bool = False) -> Member | None:
    with database.engine.connect() as connection:
        found = connection.execute(
            _BY_VISIT if is_visit else _BY_TOKEN, {"hash": hashed(secret), "now": time.time()}
        ).first()
    return Member(*found) if found else None


def is_of_revoked_token(database: Database, visit: str) -> bool:
    with database.reading() as session:
        return bool(session.scalar(select(Token.revoked).join(Visit).where(Visit.hash == hashed(visit))))


def issue(session: Session, workspace: str, member: str, role: Role, secret: str = "") -> tuple[Token, str]:
    secret = secret or f"narness_{secrets.token_urlsafe(32)}"
    session.add(token := Token(workspace=workspace, hash=hashed(secret), member=member, role=role))
    session.flush()
    return token, secret


def begin_visit(database: Database, member: Member) -> str:
    secret = secrets.token_urlsafe(32)
    with database.writing(member.workspace) as (session, _):
        session.execute(delete(Visit).where(Visit.expires < time.time()))
        session.add(Visit(hash=hashed(secret), token=member.token, expires=time.time() + VISIT_SECONDS))
    return secret


def end_visit(database: Database, member: Member, secret: str) -> None:
    with database.writing(member.workspace) as (session, _):
        session.execute(delete(Visit).filter_by(hash=hashed(secret)))
