"""What a start does: to a database of the first release, to the owner's token and with a locked database."""

import json
from contextlib import contextmanager

import pytest

from server_support import OWNER

pytestmark = pytest.mark.slow

NEW = "the-token-of-the-second-start"


@contextmanager
def connected(url):
    # Late, or every run would spend a second collecting this file.
    from narness.server.database import Database

    engine = Database(url).engine
    with engine.begin() as connection:
        yield connection
    engine.dispose()


def fill_as_the_first_release(connection):
    """With a rule that was approved, edited and retired."""
    from alembic import command, config
    from sqlalchemy import text

    from narness.server.access import hashed

    def body(words, **more):
        return json.dumps({"id": "log", "text": words, "status": "approved", **more})

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "narness.server:migrations")
    command.upgrade(settings, "1")
    rows = {
        "workspaces": [("w", "team", 3, 0, False, True, True)],
        "tokens": [
            (hashed(OWNER), "owner", "owner", False, 1),
            (hashed("kept"), "member", "member", False, 2),
        ],
        "rules": [("log", "shop", "retired", body("Use the logger", status="retired", version=3))],
        "receipts": [("member", "k", "log", True)],
        "editions": [("log", body("Log it"), 1, None, 2), ("log", body("Use the logger"), 2, None, 3)],
        "history": [(1, "owner", "approved", "log", ""), (2, "owner", "retired", "log", "")],
    }
    for table, listed in rows.items():
        for number, row in enumerate(listed, 101):
            values = {
                f"v{at}": each
                for at, each in enumerate(row if table == "workspaces" else (number, "w", *row))
            }
            connection.execute(text(f"INSERT INTO narness_{table} VALUES (:{', :'.join(values)})"), values)


def test_an_upgrade_a_new_owners_token_and_a_lock(start, database):
    with connected(database) as connection:
        fill_as_the_first_release(connection)
    server = start(
        f"{database}?timeout=0.5", token=NEW, flags=["--public-url", "https://narness.example/"]
    ).wait()
    assert [server.request("GET", "/workspace", token=each)[0] for each in (OWNER, NEW, "kept")] == [
        401,
        200,
        200,
    ]
    server.owner = NEW
    history = {each["action"]: each["text"] for each in server.ask("GET", "/history")["history"]}
    assert history == {"approved": "Log it", "retired": "Use the logger", "revoked a token of": ""}
    assert server.ask("GET", "/team-rules?revision=1")["rules"][0]["text"] == "Log it"
    assert "narness rules link https://narness.example\n" in server.ask("GET", "/")

    with connected(database) as connection:
        connection.exec_driver_sql("UPDATE narness_workspaces SET name = name")
        status, page = server.request("POST", "/sign-in", token=None, form={"token": NEW})
        assert status == 503 and "That was not done" in page and "The database is locked" in page
        assert server.request("PATCH", "/workspace", {}) == (
            503,
            {"detail": "the database cannot be reached"},
        )

    from narness.server import workspaces
    from narness.server.database import Database

    def after_a_start_with(token):
        warning = workspaces.prepare(opened := Database(database), token).warning
        opened.engine.dispose()
        return [
            each for each in (OWNER, NEW, "third") if server.request("GET", "/", token=each)[0] == 200
        ], warning

    assert after_a_start_with(NEW) == after_a_start_with("") == ([NEW], "")
    assert after_a_start_with(OWNER) == (
        [NEW],
        "NARNESS_OWNER_TOKEN was revoked, and stays so: choose a new one",
    )
    assert after_a_start_with("third")[0] == ["third"]
