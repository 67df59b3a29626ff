"""Alembic runs this file. `Database.setting_up` holds the transaction."""

from alembic import context

from narness.server.tables import Table

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    version_table="narness_version",
)
context.run_migrations()
