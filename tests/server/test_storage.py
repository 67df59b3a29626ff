import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest

from hook_support import refusal

pytestmark = pytest.mark.slow


def test_the_migrations_make_the_tables_and_a_newer_database_is_refused(database, repo):
    # Late, or every run would spend a second collecting this file.
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext

    from narness.server.database import Database
    from narness.server.tables import Table

    with (opened := Database(database)).setting_up() as session:
        context = MigrationContext.configure(session.connection(), opts={"version_table": "narness_version"})
        assert compare_metadata(context, Table.metadata) == []
        session.connection().exec_driver_sql("UPDATE narness_version SET version_num = '999'")
    opened.engine.dispose()
    assert "a newer narness" in refusal(repo, "serve", "--port", 0, "--database", database)


def send_through(upsets, server):
    """Four senders repeat each proposal until it is acknowledged, while `upsets` runs."""
    acknowledged, failures, deadline = [], [], time.monotonic() + 120

    def send(number):
        rule = {"id": f"r{number}", "text": f"Keep table t{number} small"}
        while time.monotonic() < deadline:
            with suppress(OSError, HTTPException):
                status, answer = server.request("POST", "/proposals", {"key": str(number), "rule": rule})
                if status == 201:
                    acknowledged.append(answer)
                    return
            failures.append(number)
            time.sleep(0.05)

    chance = random.Random(0)
    with ThreadPoolExecutor(4) as pool:
        pool.map(send, range(90))
        for threshold in (5, 35, 60):
            while len(acknowledged) < threshold and time.monotonic() < deadline:
                time.sleep(0.001)
            time.sleep(chance.random() / 200)
            upsets()
    wanted = sorted(f"r{number}" for number in range(90))
    assert failures
    assert sorted(each["id"] for each in acknowledged if not each["duplicate"]) == wanted
    assert sorted(each["id"] for each in server.ask("GET", "/proposals")["proposals"]) == wanted


def test_killing_the_server_loses_and_doubles_nothing(start, server):
    running = [server]

    def restart():
        running.pop().kill()
        running.append(start(server.database, server.port).wait())

    send_through(restart, server)


@pytest.mark.needs("postgres")
def test_killing_postgres_loses_and_doubles_nothing(start, postgres):
    server, call = start(postgres.new_database()).wait(), {"command": "pytest", "output": "ok"}
    server.ask("POST", "/compress", call)

    def restart():
        postgres.crash()
        try:
            assert server.request("GET", "/workspace")[0] == 503
            assert server.ask("POST", "/compress", call)["rule_id"] == "pytest"
        finally:
            postgres.start()

    send_through(restart, server)


def test_of_two_owners_who_decide_at_once_one_wins(start, database):
    servers = [each.wait() for each in (start(database), start(database))]
    for number in range(5):
        id, verdict = (
            servers[0].propose(f"r{number}", f"Keep t{number} small"),
            {"expected_version": 1, "reason": "r"},
        )
        with ThreadPoolExecutor(2) as pool:
            calls = [
                pool.submit(server.request, "POST", f"/proposals/{id}/{action}", verdict)
                for server, action in zip(servers, ("approve", "reject"), strict=True)
            ]
        assert sorted(call.result()[0] for call in calls) == [200, 409]
