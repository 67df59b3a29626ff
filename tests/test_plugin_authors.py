import re
import shutil
import sys

import pytest

from narness import api, testing
from narness.model import hookspec
from support import CHECKOUT

EXAMPLE = CHECKOUT / "examples/plugin"


def test_every_public_name_is_documented():
    page = (CHECKOUT / "docs/plugins.md").read_text("utf-8")
    documented = set(re.findall(r"`@?(\w+)[^`\n]*`", page))
    hooks = [name for name in vars(hookspec) if name.startswith("narness_")]
    assert {*api.__all__, *testing.__all__, *hooks} - documented == set()


def test_the_example_is_short():
    assert len((EXAMPLE / "narness_links.py").read_text().splitlines()) < 60


@pytest.mark.slow
def test_the_example_installs_and_passes_its_own_test(repo, tmp_path):
    shutil.copytree(EXAMPLE, repo.root, dirs_exist_ok=True)
    site = tmp_path / "site"
    done = repo.run("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", site, ".")
    assert done.returncode == 0, done.stderr
    done = repo.run("pytest", env={"PYTHONPATH": str(site)})
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout + done.stderr
