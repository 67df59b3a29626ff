"""The first schema."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Text, UniqueConstraint

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "narness_workspaces",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        *_columns(Integer, "revision filter_revision"),
        *_columns(Boolean, "learning send_quotes share_rules"),
    )
    _owned(
        "tokens",
        Column("hash", Text, nullable=False, unique=True),
        *_columns(Text, "member role"),
        *_columns(Boolean, "revoked"),
        *_columns(Double, "created"),
    )
    op.create_table(
        "narness_visits",
        Column("hash", Text, primary_key=True),
        Column("token", Integer, ForeignKey("narness_tokens.number"), nullable=False),
        *_columns(Double, "expires"),
    )
    _owned("rules", *_columns(Text, "id repository status body"), UniqueConstraint("workspace", "id"))
    _owned(
        "receipts",
        *_columns(Text, "member key rule"),
        *_columns(Boolean, "duplicate"),
        UniqueConstraint("workspace", "member", "key"),
    )
    _owned(
        "editions",
        *_columns(Text, "rule body"),
        *_columns(Integer, "since"),
        Column("only_in", Text),
        Column("until", Integer),
    )
    _owned("history", *_columns(Double, "at"), *_columns(Text, "member action subject reason"))
    _owned(
        "use",
        *_columns(Text, "member clone rule"),
        *_columns(Integer, "delivered caught corrected"),
        UniqueConstraint("workspace", "member", "clone", "rule"),
    )
    _owned(
        "filters",
        *_columns(Text, "id status body"),
        Column("proposed_by", Text),
        *_columns(Double, "confidence"),
        *_columns(Integer, "complaints"),
        *_columns(BigInteger, "uses saved"),
        UniqueConstraint("workspace", "id"),
    )
    _owned(
        "misses",
        *_columns(Text, "command"),
        *_columns(BigInteger, "uses characters"),
        UniqueConstraint("workspace", "command"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Supabase publishes every table that lacks this. The tables' owner is exempt.
        names = "version workspaces tokens visits rules receipts editions history use filters misses"
        for name in names.split():
            op.execute(f"ALTER TABLE narness_{name} ENABLE ROW LEVEL SECURITY")


def _owned(name: str, *parts: Any) -> None:
    op.create_table(
        f"narness_{name}",
        Column("number", Integer, primary_key=True),
        Column("workspace", Text, ForeignKey("narness_workspaces.id"), nullable=False, index=True),
        *parts,
    )


def _columns(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names.split()]
