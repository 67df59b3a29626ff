"""SQLite or PostgreSQL, behind one interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from alembic import command, util
from alembic.config import Config
from sqlalchemy import Engine, event, func, make_url, select, update
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from narness.server.tables import Workspace
from narness.system.errors import Error

PATIENCE_SECONDS = 20
SETUP_LOCK = 0x6E61726E


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)

    def reading(self) -> Session:
        return Session(self.engine)

    @contextmanager
    def writing(self, workspace: str) -> Iterator[tuple[Session, Workspace]]:
        """One workspace's writers take turns, whichever process they are in. Leaving commits."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            session.execute(update(Workspace).filter_by(id=workspace).values(id=workspace))
            yield session, session.get_one(Workspace, workspace)

    @contextmanager
    def setting_up(self) -> Iterator[Session]:
        """Migrates, in one transaction with what follows. Processes that start together take turns."""
        with self.engine.begin() as connection:
            if self.engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:  # held by the transaction, not the connection, so it works through a pooler
                connection.execute(select(func.pg_advisory_xact_lock(SETUP_LOCK)))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "narness.server:migrations")
            try:
                command.upgrade(config, "head")
            except util.CommandError as error:
                raise Error(f"a newer narness made this database, so upgrade: {error}") from None
            with Session(connection) as session:
                yield session
                session.flush()


def _engine(given: str) -> Engine:
    try:
        url = make_url(given)
        patience = max(float(str(url.query.get("timeout", PATIENCE_SECONDS))), 0.001)
    except (ArgumentError, ValueError):
        raise Error("the database's URL must be like sqlite:///FILE or postgresql://USER@HOST/NAME") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        engine = sqlalchemy.create_engine(
            url.set(drivername="postgresql+psycopg").difference_update_query(
                ["pgbouncer", "supa", "timeout"]
            ),
            pool_pre_ping=True,
            hide_parameters=True,
            # A pooler gives each transaction any connection, where a prepared statement would be missing.
            connect_args={"prepare_threshold": None, "connect_timeout": 5},
        )
        limit = (
            f"SET LOCAL lock_timeout = {int(patience * 1000)}"  # or a locked table would hang every request
        )
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(limit))
        return engine
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise Error("the database must be PostgreSQL, or SQLite in a file")
    file = Path(str(url.database))
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600)
    engine = sqlalchemy.create_engine(url, hide_parameters=True, connect_args={"timeout": patience})
    event.listen(engine, "connect", _make_durable)
    return engine


def _make_durable(connection: Any, _record: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
