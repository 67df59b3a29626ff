import tempfile

import pytest

from warm_support import WarmRepo


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """Its socket is in a folder of its own, with a path short enough for one."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        repo = WarmRepo.create(tmp_path / "repo")
        yield repo
        if repo.root.exists():
            repo.narness("warm", "stop")
