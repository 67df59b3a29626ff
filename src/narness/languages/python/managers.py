"""Which package manager a project uses, and its commands."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from narness.api import Project, folders_above, join
from narness.languages.python.dependencies import CONDA_FILES


class Manager(NamedTuple):
    files: tuple[str, ...]
    tables: tuple[str, ...]  # how they begin in pyproject.toml
    add: str  # development dependencies
    sync: str  # installs what the project lists


MANAGERS = (
    Manager(("pixi.lock", "pixi.toml"), ("[tool.pixi",), "pixi add {}", "pixi install --all"),
    Manager(("uv.lock",), (), "uv add --dev {}", "uv sync"),
    Manager(("poetry.lock",), ("[tool.poetry",), "poetry add --group dev {}", "poetry install"),
    Manager(("pdm.lock", ".pdm-python"), ("[tool.pdm.dev-dep",), "pdm add --dev {}", "pdm install"),
    Manager(("Pipfile",), (), "pipenv install --dev {}", "pipenv install --dev"),
    Manager(
        ("hatch.toml",),
        ("[tool.hatch.envs",),
        "add {} to the `dependencies` of Hatch's default environment, then `hatch run python -V`",
        "hatch run python -V",  # Hatch has no command to install: it does so before it runs anything
    ),
    Manager(CONDA_FILES, (), "conda install {prefix}{}", "conda env update --file {file}"),
    Manager((), ("[tool.uv]", "[tool.uv."), "uv add --dev {}", "uv sync"),
)


def add_command(project: Project, prefix: Path | None, packages: Sequence[str]) -> str:
    """`prefix` is the project's environment."""
    manager, _ = _find(project)
    is_conda = prefix is not None and (prefix / "conda-meta").is_dir()
    where = f"--prefix {shlex.quote(str(prefix))} " if is_conda else ""
    return (manager.add if manager else f"{_pip(prefix)} {{}}").format(shlex.join(packages), prefix=where)


def sync_command(project: Project, prefix: Path | None, source: str, requirement: str) -> str:
    """The command that installs a requirement which the file `source` lists already."""
    manager, file = _find(project)
    if manager and not source.endswith((".txt", ".in")):
        return manager.sync.format(file=file)
    return f"{_pip(prefix)} {shlex.quote(requirement)}"


def _find(project: Project) -> tuple[Manager | None, str]:
    """The nearest one, with the file that shows it. A manager's own file says more than a table does."""
    tree = project.tree
    for folder in folders_above(project.path("_")):
        manifest = join(folder, "pyproject.toml")
        for manager in MANAGERS:
            if file := next(filter(tree.exists, (join(folder, name) for name in manager.files)), None):
                return manager, file
        for manager in MANAGERS:
            if any(table in tree.text(manifest) for table in manager.tables):
                return manager, manifest
    return None, ""


def _pip(prefix: Path | None) -> str:
    """An environment that uv made has no pip."""
    settings = prefix / "pyvenv.cfg" if prefix else None
    made_by_uv = settings and settings.is_file() and b"\nuv = " in settings.read_bytes()
    return "uv pip install" if made_by_uv else "pip install"
