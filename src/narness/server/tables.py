"""What the server stores. A change here needs a migration."""

import time
from typing import Any, ClassVar

from sqlalchemy import BigInteger, Double, ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Table(DeclarativeBase):
    """Names have a prefix, since the database may be shared."""

    type_annotation_map: ClassVar[dict[Any, Any]] = {str: Text, float: Double}


class Workspace(Table):
    __tablename__ = "narness_workspaces"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    revision: Mapped[int] = mapped_column(default=0)  # rises when the rules in force change
    filter_revision: Mapped[int] = mapped_column(default=0)
    learning: Mapped[bool] = mapped_column(default=False)
    send_quotes: Mapped[bool] = mapped_column(default=True)
    share_rules: Mapped[bool] = mapped_column(default=True)


class Owned(Table):
    __abstract__ = True

    number: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)
    workspace: Mapped[str] = mapped_column(ForeignKey(Workspace.id), index=True, sort_order=-1)


class Token(Owned):
    __tablename__ = "narness_tokens"

    hash: Mapped[str] = mapped_column(unique=True)
    member: Mapped[str]
    role: Mapped[str]
    revoked: Mapped[bool] = mapped_column(default=False)
    created: Mapped[float] = mapped_column(default=time.time)
    # The one that a start printed or was given, which a new NARNESS_OWNER_TOKEN replaces.
    from_start: Mapped[bool] = mapped_column(default=False, server_default=false())


class Visit(Table):
    """A browser that has signed in."""

    __tablename__ = "narness_visits"

    hash: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[int] = mapped_column(ForeignKey(Token.number))
    expires: Mapped[float]


class StoredRule(Owned):
    """A rule or a proposal, as it stands."""

    __tablename__ = "narness_rules"
    __table_args__ = (UniqueConstraint("workspace", "id"),)

    id: Mapped[str]
    repository: Mapped[str]
    status: Mapped[str]
    body: Mapped[str]  # `Rule.table()`, as JSON


class Receipt(Owned):
    """What became of a proposal that was sent, so that sending it again changes nothing."""

    __tablename__ = "narness_receipts"
    __table_args__ = (UniqueConstraint("workspace", "member", "key"),)

    member: Mapped[str]
    key: Mapped[str]
    rule: Mapped[str]
    duplicate: Mapped[bool]
    repository: Mapped[str | None]  # that sent it; the first schema did not keep that


class Edition(Owned):
    """A rule as it was in force over a range of revisions, any of which CI may pin."""

    __tablename__ = "narness_editions"

    rule: Mapped[str]
    only_in: Mapped[str | None]  # a repository
    body: Mapped[str]
    since: Mapped[int]
    until: Mapped[int | None]


class Decision(Owned):
    __tablename__ = "narness_history"

    at: Mapped[float] = mapped_column(default=time.time)
    member: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]
    reason: Mapped[str] = mapped_column(default="")
    text: Mapped[str] = mapped_column(default="", server_default="")  # of the rule, as it was then


class Use(Owned):
    """Running totals of one clone, so that a report that is sent twice counts once."""

    __tablename__ = "narness_use"
    __table_args__ = (UniqueConstraint("workspace", "member", "clone", "rule"),)

    member: Mapped[str]
    clone: Mapped[str]
    rule: Mapped[str]
    delivered: Mapped[int]
    caught: Mapped[int]
    corrected: Mapped[int]


class StoredFilter(Owned):
    __tablename__ = "narness_filters"
    __table_args__ = (UniqueConstraint("workspace", "id"),)

    id: Mapped[str]
    status: Mapped[str]  # candidate, approved, rejected or off
    body: Mapped[str]
    proposed_by: Mapped[str | None]  # None for a built-in one
    confidence: Mapped[float] = mapped_column(default=1.0)
    complaints: Mapped[int] = mapped_column(default=0)
    uses: Mapped[int] = mapped_column(BigInteger, default=0)
    saved: Mapped[int] = mapped_column(BigInteger, default=0)


class Miss(Owned):
    __tablename__ = "narness_misses"
    __table_args__ = (UniqueConstraint("workspace", "command"),)

    command: Mapped[str]
    uses: Mapped[int] = mapped_column(BigInteger)
    characters: Mapped[int] = mapped_column(BigInteger)
