"""The environments of package managers, laid out as Poetry 2, PDM 2, Hatch 1, Pipenv, pixi and conda do."""

import base64
import hashlib
import sys
from pathlib import Path

import pytest

from narness.api import PythonProject, Tree
from python_support import SHOP, make_environment

pytestmark = pytest.mark.slow


def key(path, algorithm="sha256"):
    return base64.urlsafe_b64encode(hashlib.new(algorithm, str(path).encode()).digest()).decode()[:8]


def pretend(prefix, *files):
    for name in ("bin/python", "pyvenv.cfg", *files):
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).touch(0o755)
    return prefix / "bin/python"


def project_in(repo):
    return PythonProject(Tree(repo.root, repo.root, tuple))


@pytest.fixture(autouse=True)
def nothing_active(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "WORKON_HOME", "MAMBA_ROOT_PREFIX", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("files", "place", "hint"),
    [
        ({"poetry.lock": ""}, "~/.cache/pypoetry/virtualenvs/shop-{sha}-py3.12", "poetry add --group dev x"),
        (
            {"poetry.lock": "", "poetry.toml": "virtualenvs.path = '~/envs'"},
            "~/envs/shop-{sha}-py3.12",
            "poetry add --group dev x",
        ),
        ({"pdm.lock": ""}, "~/.local/share/pdm/venvs/repo-{md5}-3.12", "pdm add --dev x"),
        ({".pdm-python": "other/bin/python"}, "other", "pdm add --dev x"),
        ({"Pipfile": ""}, "~/.local/share/virtualenvs/repo-{pipfile}", "pipenv install --dev x"),
        ({"Pipfile": "", ".venv": "named\n"}, "~/.local/share/virtualenvs/named", "pipenv install --dev x"),
        ({"hatch.toml": ""}, "~/.local/share/hatch/env/virtual/shop/{sha}/shop", "add x to the `dep"),
        ({"hatch.toml": "envs.default.path = 'own'"}, "own", "add x to the `dep"),
        ({"pixi.toml": ""}, ".pixi/envs/default", "pixi add x"),
        ({"environment.yml": "name: shop  # ours\n"}, "~/miniforge3/envs/shop", "conda install x"),
    ],
)
def test_an_environment_is_found_though_it_is_not_active(repo, files, place, hint):
    repo.write({"pyproject.toml": "project.name = 'shop'\n", **files})
    keys = {"sha": key(repo.root), "md5": key(repo.root, "md5"), "pipfile": key(repo.root / "Pipfile")}
    python = pretend(repo.root / Path(place.format(**keys)).expanduser())
    assert project_in(repo).interpreter == python
    assert project_in(repo).install_command(["x"]).startswith(hint)


def test_of_several_environments_one_runs_the_tests_and_all_lend_their_tools(repo, monkeypatch):
    envs = repo.root / ".pixi/envs"
    default, lint = pretend(envs / "default"), pretend(envs / "lint", "bin/flake8")
    assert project_in(repo).interpreter == default
    test = pretend(envs / "test", "lib/python3.12/site-packages/pytest/__init__.py")
    assert project_in(repo).interpreter == test
    assert project_in(repo).find_tool("flake8") == lint.with_name("flake8")
    monkeypatch.setenv("CONDA_PREFIX", str(envs / "lint"))
    assert project_in(repo).interpreter == lint


def test_poetrys_environment_runs_the_tests_unless_another_is_active(repo, tmp_path):
    repo.commit({**SHOP, "poetry.lock": ""})
    prefix = Path.home() / f".cache/pypoetry/virtualenvs/shop-{key(repo.root)}-py3.12"
    make_environment(prefix, with_tools=False)
    pretend(tmp_path / "conda", "conda-meta/history")
    in_base = {"CONDA_PREFIX": str(tmp_path / "conda"), "CONDA_DEFAULT_ENV": "base"}
    assert str(prefix) in repo.check("--only", "test", env=in_base).result("test")["reason"]
    assert repo.check("--only", "test", env={"VIRTUAL_ENV": sys.prefix}).result("test")["status"] == "passed"
