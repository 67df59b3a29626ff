import tempfile
from copy import copy
from pathlib import Path
from uuid import uuid4

import pytest

from page_support import Proxy
from server_support import Postgres, Server


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        running = Postgres(Path(folder))
        yield running
        running.stop()


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/server.db"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.needs("postgres"))])
def database(request, sqlite):
    return sqlite if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def start():
    """Starts servers, without waiting for them, and ends them after the test."""
    started = []
    yield lambda *args, **options: started.append(Server(*args, **options)) or started[-1]
    for each in started:
        each.kill()


@pytest.fixture
def server(start, database):
    """On each kind of database."""
    return start(database).wait()


@pytest.fixture
def workspace(start, sqlite):
    """For what does not depend on the database."""
    return start(sqlite).wait()


@pytest.fixture(scope="session")
def deployment(postgres, tmp_path_factory):
    """Two processes on PostgreSQL, which take turns behind a TLS proxy."""
    database = postgres.new_database()
    servers = [Server(database), Server(database)]
    try:
        proxy = Proxy(tmp_path_factory.mktemp("proxy"), [each.wait() for each in servers])
        yield servers[0], proxy
        proxy.stop()
    finally:
        for each in servers:
            each.kill()


@pytest.fixture
def team(deployment):
    """A new workspace in the deployment, with its owner's token and the proxy."""
    from narness.server import workspaces
    from narness.server.database import Database

    own, database = copy(deployment[0]), Database(deployment[0].database)
    own.owner, own.proxy = workspaces.add_owner(database, uuid4().hex[:8]), deployment[1]
    database.engine.dispose()
    return own
