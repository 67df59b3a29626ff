"""Workspaces, their settings and their members."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from narness.rules import wording
from narness.rules.lifecycle import Conflict
from narness.rules.model import Rule
from narness.server import access, filter_store, team_rules
from narness.server.access import Role
from narness.server.database import Database
from narness.server.member_view import MemberView
from narness.server.tables import Decision, Token, Workspace
from narness.system.errors import Error

FIRST = "team"
REPLACED = "NARNESS_OWNER_TOKEN is new"
SETTINGS = ("learning", "send_quotes", "share_rules")


class Start(NamedTuple):
    made_up: str = ""  # the first owner's token, if none was given
    warning: str = ""


def prepare(database: Database, owner_token: str) -> Start:
    """Safe to repeat."""
    start = Start()
    with database.setting_up() as session:
        if owner_token:
            start = Start(warning=_adopt(session, owner_token))
        elif not session.scalar(select(Workspace)):
            token, secret = access.issue(session, _named(session, FIRST).id, "owner", "owner")
            token.from_start, start = True, Start(made_up=secret)
        for workspace in session.scalars(select(Workspace).with_for_update()).all():
            filter_store.seed(session, workspace)
    return start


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


def invite(view: MemberView, member: str, role: Role, secret: str = "") -> tuple[Token, str]:
    """With a `secret`, a repeat gives the same token."""
    _expect_name(member)
    for token in view.rows(Token, Token.hash == access.hashed(secret)) if secret else ():
        if token.revoked:
            raise Conflict(f"that token of {member} was issued and then revoked")
        return token, secret
    view.record(f"issued a token as {role} to", member)
    return access.issue(view.session, view.workspace.id, member, role, secret)


def revocable(view: MemberView, number: int) -> Token:
    token = view.one(Token, Token.number == number, f"token {number}")
    if not view.count(Token, Token.role == "owner", ~Token.revoked, Token.number != number):
        raise Conflict("that is the last owner's token: issue another first")
    return token


def revoke(view: MemberView, number: int) -> Token:
    if not (token := revocable(view, number)).revoked:
        token.revoked = True
        view.record("revoked a token of", token.member)
    return token


def _adopt(session: Session, secret: str) -> str:
    """Puts NARNESS_OWNER_TOKEN in the place of an earlier start's token. Returns what to warn of."""
    known = session.scalar(select(Token).filter_by(hash=access.hashed(secret)))
    if known and known.revoked:  # a process with stale settings must not bring it back
        return "NARNESS_OWNER_TOKEN was revoked, and stays so: choose a new one"
    if known and known.role != "owner":
        return f"NARNESS_OWNER_TOKEN is the token of {known.member}, who is no owner: choose a new one"
    warning = ""
    for former in session.scalars(select(Token).where(Token.from_start, ~Token.revoked)).all():
        former.from_start = False
        if not known:
            former.revoked = True
            revoked = {"action": "revoked a token of", "subject": former.member, "reason": REPLACED}
            session.add(Decision(workspace=former.workspace, member="narness", **revoked))
            warning = f"{REPLACED}, so the token that was printed or set before is revoked"
    token = known or access.issue(session, _named(session, FIRST).id, "owner", "owner", secret)[0]
    token.from_start = True
    return warning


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
