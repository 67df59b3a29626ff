"""What a released narness stored still opens. Never change a sample under `stored`: add the next."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hook_support import answer
from narness.brevity.evals import snapshot
from narness.system import places, state
from server_support import Server

pytestmark = pytest.mark.slow


def samples_with(part):
    """A later sample holds only the formats that changed."""
    found = sorted(each.parent for each in Path(__file__).parent.glob(f"stored/*/{part}"))
    return pytest.mark.parametrize("sample", found, ids=lambda folder: folder.name)


@samples_with("project")
def test_a_clones_files(repo, sample):
    for name, folder in {
        "project": repo.root,
        "state": state.of_project(repo.root),
        "config": places.config_home(),
    }.items():
        shutil.copytree(sample / name, folder, dirs_exist_ok=True)
    status = answer(repo, "rules", "status")
    assert [status[key] for key in ("rules", "queued", "drafts", "memory", "skipped")] == [2, 1, 1, 1, []]
    assert (status["learning"]["source"], status["workspace"]["revision"]) == ("your choice", 1)
    assert answer(repo, "terse")["prose"] == "brief"
    assert repo.write({"src/a.py": "print(1)\n"}).check("--only", "invariants").located == [
        ("src/a.py", 1, "no-print")
    ]
    assert len(snapshot.read(sample / "snapshot.json").samples) == 3


@samples_with("session")
def test_a_sessions_record(repo, sample):
    shutil.copytree(sample / "session", state.of_session("3f2a91c4"), dirs_exist_ok=True)
    summary = answer(repo, "session", "3f2a")
    assert [len(summary[key]) for key in ("warnings", "unchecked", "mended", "tests")] == [2, 1, 3, 1]


@samples_with("server.sql")
def test_the_servers_database(tmp_path, sample):
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        connection.executescript((sample / "server.sql").read_text())
    server = Server(f"sqlite:///{tmp_path}/db", token="")
    try:
        assert [rule["id"] for rule in server.wait().ask("GET", "/team-rules?revision=1")["rules"]] == [
            "cents"
        ]
        history = [(each["action"], each["text"]) for each in server.ask("GET", "/history")["history"]]
        assert history == [("proposed", "Keep prices in cents"), ("approved", "Keep prices in cents")]
        assert "Keep prices in cents" in server.ask("GET", "/review/rules")
    finally:
        server.kill()
