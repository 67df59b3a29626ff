"""A rule's text in the history, the repository of each proposal, and the token that a start gave."""

import json

from alembic import op
from sqlalchemy import Boolean, Column, Text, false, text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("narness_history", Column("text", Text, nullable=False, server_default=""))
    op.add_column("narness_receipts", Column("repository", Text))
    op.add_column("narness_tokens", Column("from_start", Boolean, nullable=False, server_default=false()))
    op.execute(
        "UPDATE narness_tokens SET from_start = TRUE WHERE number = (SELECT min(number) FROM narness_tokens "
        "WHERE workspace = (SELECT id FROM narness_workspaces WHERE name = 'team'))"
    )
    _fill_in_history()


def _fill_in_history() -> None:
    """An edit overwrites a rule, so the words that were first approved are those of its first edition."""
    connection = op.get_bind()

    def texts(query: str) -> dict[tuple[str, str], str]:
        rows = connection.execute(text(query))
        return {(workspace, id): json.loads(body)["text"] for workspace, id, body in rows}

    last = texts("SELECT workspace, id, body FROM narness_rules")
    first = last | texts("SELECT workspace, rule, body FROM narness_editions ORDER BY number DESC")
    decisions = text(
        "SELECT number, workspace, subject, action FROM narness_history "
        "WHERE action IN ('proposed', 'approved', 'approved anyway', 'rejected', 'retired')"
    )
    filled = [
        {"number": number, "text": (last if action == "retired" else first).get((workspace, id), "")}
        for number, workspace, id, action in connection.execute(decisions)
    ]
    if filled:
        connection.execute(text("UPDATE narness_history SET text = :text WHERE number = :number"), filled)
