"""Which packages a project says that it needs."""

import re
from collections.abc import Iterator
from typing import Any

from narness.api import Project

REQUIREMENT = re.compile(
    r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?[\s(]*((?:[<>=!~]=?=?\s*[\w.*+!]+[\s,]*)*)"
)
PIXI = ("dependencies", "pypi-dependencies", "feature.*.dependencies", "feature.*.pypi-dependencies")
HATCH = ("envs.*.dependencies", "envs.*.extra-dependencies")
# For each manifest, the keys of its lists and tables of requirements.
LISTS = {
    "pyproject.toml": (
        "project.dependencies",
        "project.optional-dependencies.*",
        "dependency-groups.*",
        "tool.uv.dev-dependencies",
        "tool.pdm.dev-dependencies.*",
        "tool.poetry.dependencies",
        "tool.poetry.dev-dependencies",
        "tool.poetry.group.*.dependencies",
        *(f"tool.hatch.{keys}" for keys in HATCH),
        *(f"tool.pixi.{keys}" for keys in PIXI),
    ),
    "Pipfile": ("packages", "dev-packages"),
    "hatch.toml": HATCH,
    "pixi.toml": PIXI,
}
REQUIREMENTS = ("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in")
CONDA_FILES = ("environment.yml", "environment.yaml", "environment-dev.yml", "environment-dev.yaml")
CONDA_ITEM = re.compile(r"^\s*- *[\"']?(?:[\w-]+::)?(.+)", re.MULTILINE)


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def split(requirement: str) -> tuple[str, str]:
    """Its package's canonical name and its version specifier. Either may be empty."""
    match = REQUIREMENT.match(requirement)
    return (canonical(match[1]), "".join(match[2].split())) if match else ("", "")


def declared(project: Project) -> dict[str, str]:
    """Each package's canonical name, with the first file that lists it."""
    found: dict[str, str] = {}
    for path, requirement in _requirements(project):
        if name := split(requirement)[0]:
            found.setdefault(name, path)
    return found


def specifiers(project: Project, package: str) -> list[tuple[str, str]]:
    """Each file that lists a package, with the versions that it allows."""
    listed = ((path, split(each)) for path, each in _requirements(project) if package in each.lower())
    return [(path, specifier) for path, (name, specifier) in listed if name == package]


def _requirements(project: Project) -> Iterator[tuple[str, str]]:
    for name, lists in LISTS.items():
        manifest = project.path(name)
        for keys in lists:
            for requirement in _listed(project.tree.toml(manifest), keys.split(".")):
                yield manifest, requirement
    for pattern in REQUIREMENTS:
        for file in sorted(project.folder.glob(pattern)):
            path = file.relative_to(project.tree.root).as_posix()
            for line in project.tree.text(path).split("\n"):
                yield path, line
    for path in map(project.path, CONDA_FILES):
        for item in CONDA_ITEM.findall(project.tree.text(path)):
            yield path, re.sub(r"^([\w.-]+) *=([\d.]*\d).*", r"\1==\2.*", item)  # conda's `=` fixes a prefix


def _listed(value: Any, keys: list[str]) -> Iterator[str]:
    """The requirements in a list or a table, found by following keys. `*` follows all."""
    if not keys and isinstance(value, list):
        yield from (item for item in value if isinstance(item, str))
    elif not keys and isinstance(value, dict):
        for name, wanted in value.items():
            version = str(wanted.get("version", "") if isinstance(wanted, dict) else wanted)
            yield f"{name}=={version}" if version[:1].isdigit() else f"{name} {version}"
    elif isinstance(value, dict):
        for inner in value.values() if keys[0] == "*" else [value.get(keys[0])]:
            yield from _listed(inner, keys[1:])
