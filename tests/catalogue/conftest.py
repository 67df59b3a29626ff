import os

import pytest

from support import CHECKOUT

TOOLS = CHECKOUT / ".tools/catalogue"
FOLDERS = ("node/node_modules/.bin", "conda/bin", "python/bin")


@pytest.fixture
def installed(isolated, monkeypatch):
    """The catalogue's programs are on PATH, after the usual ones."""
    if not (TOOLS / "installed").exists():
        give_up = pytest.fail if IN_CI else pytest.skip
        give_up("the catalogue's tools are not installed: scripts/install-tools installs them")
    folders = [*(TOOLS / each for each in FOLDERS), CHECKOUT / ".tools/node/node_modules/.bin"]
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], *map(str, folders)]))


IN_CI = bool(os.environ.get("CI"))  # each test's environment hides it
