import tempfile
from pathlib import Path

import pytest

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
