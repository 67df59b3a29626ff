"""Workspaces, their settings and their members."""

import secrets
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from narness.rules import wording
from narness.rules.lifecycle import Conflict
from narness.rules.model import Rule
from narness.server import access, filter_store, team_rules
from narness.server.access import Role
from narness.server.database import Database
from narness.server.member_view import MemberView
from narness.server.tables import Token, Workspace
from narness.system.errors import Error

FIRST = "team"
SETTINGS = ("learning", "send_quotes", "share_rules")


def prepare(database: Database, owner_token: str) -> str | None:
    """Safe to repeat. Returns the first owner's token, if it had to be made up."""
    made_up = None
    with database.setting_up() as session:
        if owner_token and not session.scalar(select(Token).filter_by(hash=access.hashed(owner_token))):
            access.issue(session, _named(session, FIRST).id, "owner", "owner", owner_token)
        elif not session.scalar(select(Workspace)):
            _, made_up = access.issue(session, _named(session, FIRST).id, "owner", "owner")
        for workspace in session.scalars(select(Workspace).with_for_update()).all():
            filter_store.seed(session, workspace)
    return made_up


def add_owner(database: Database, name: str) -> str:
    with database.setting_up() as session:
        filter_store.seed(session, workspace := _named(session, name))
        return access.issue(session, workspace.id, "owner", "owner")[1]


def configure(view: MemberView, settings: Mapping[str, bool]) -> None:
    for key, value in settings.items():
        if getattr(view.workspace, key) != value:
            setattr(view.workspace, key, value)
            view.record("turned on" if value else "turned off", key)
            if key == "share_rules":
                team_rules.republish(view)


def invite(view: MemberView, member: str, role: Role) -> tuple[Token, str]:
    _expect_name(member)
    view.record(f"issued a token as {role} to", member)
    return access.issue(view.session, view.workspace.id, member, role)


def revoke(view: MemberView, number: int) -> Token:
    token = view.one(Token, Token.number == number, f"token {number}")
    if not view.count(Token, Token.role == "owner", ~Token.revoked, Token.number != number):
        raise Conflict("that is the last owner's token: issue another first")
    token.revoked = True
    view.record("revoked a token of", token.member)
    return token


def _named(session: Session, name: str) -> Workspace:
    _expect_name(name)
    if not (workspace := session.scalar(select(Workspace).filter_by(name=name))):
        session.add(workspace := Workspace(id=secrets.token_hex(8), name=name))
        session.flush()
    return workspace


def _expect_name(name: str) -> None:
    """A name goes into rules, so it is vetted like them."""
    if not 0 < len(name.strip()) <= 80:
        raise Error("a name has 1 to 80 characters")
    if why := wording.refusal(Rule("name", "-", proposed_by=name)):
        raise Error(f"the name is refused: {why}")
