"""Which packages a project says that it needs."""

import re
from collections.abc import Iterator
from typing import Any

from narness.api import Project

NAME = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")
LISTS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
)
REQUIREMENTS = ("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def declared(project: Project) -> dict[str, str]:
    """Each package's canonical name, with the first file that lists it."""
    found: dict[str, str] = {}
    for path, requirement in _requirements(project):
        if name := NAME.match(requirement):
            found.setdefault(canonical(name[1]), path)
    return found


def _requirements(project: Project) -> Iterator[tuple[str, str]]:
    manifest = project.path("pyproject.toml")
    for keys in LISTS:
        for requirement in _listed(project.tree.toml(manifest), keys.split(".")):
            yield manifest, requirement
    for pattern in REQUIREMENTS:
        for file in sorted(project.folder.glob(pattern)):
            path = file.relative_to(project.tree.root).as_posix()
            for line in project.tree.text(path).split("\n"):
                yield path, line


def _listed(value: Any, keys: list[str]) -> Iterator[str]:
    """The strings of a list, or the keys of a table, found by following keys. `*` follows all."""
    if not keys and isinstance(value, list | dict):
        yield from (item for item in value if isinstance(item, str))
    elif isinstance(value, dict):
        for inner in value.values() if keys[0] == "*" else [value.get(keys[0])]:
            yield from _listed(inner, keys[1:])
