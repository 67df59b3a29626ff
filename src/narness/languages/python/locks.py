"""Reading Python's lock files."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from narness.api import Dependency, Error, Tree, package_tables
from narness.languages.python.dependencies import canonical

# The keys by which uv, Poetry, PDM, Pipenv and pylock.toml say where a package comes from.
LOCAL = frozenset({"directory", "virtual", "path"})
UNPUBLISHED = frozenset({"git", "vcs", "url", "file", "archive"})

NAME = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?"
REQUIREMENT = re.compile(
    rf"({NAME})\s*(?:\[[^\]]*\])?\s*(?:\(?\s*===?\s*v?(\d[\w.!+-]*)\s*\)?\s*(?:;|--|$))?"
)
INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")


def read(tree: Tree, path: str) -> Iterator[Dependency]:
    name = posixpath.basename(path)
    if name == "Pipfile.lock":
        return _pipfile(tree, path)
    if name.startswith("pylock."):
        return _toml(tree, path, "packages")
    if name in ("uv.lock", "poetry.lock", "pdm.lock"):
        return _toml(tree, path, "package")
    return _requirements(tree, path, seen=set())


def _toml(tree: Tree, path: str, key: str) -> Iterator[Dependency]:
    for line, package in package_tables(tree, path, key):
        yield from _entry(path, line, package["name"], package)


def _pipfile(tree: Tree, path: str) -> Iterator[Dependency]:
    text = tree.text(path)
    try:
        groups = {
            group: {name: dict(package) for name, package in packages.items()}
            for group, packages in json.loads(text).items()
            if group != "_meta"
        }
    except (ValueError, TypeError, AttributeError) as error:
        raise Error(f"{path} is not a Pipenv lock file: {error}") from None
    for group, packages in groups.items():
        for name, package in packages.items():
            position = text.find(f'"{name}":', max(text.find(f'"{group}":'), 0))
            yield from _entry(path, text.count("\n", 0, max(position, 0)) + 1, name, package)


def _entry(path: str, line: int, name: str, package: dict[str, Any]) -> Iterator[Dependency]:
    source, version = package.get("source", {}), package.get("version", "")
    if not (isinstance(name, str) and isinstance(version, str) and isinstance(source, dict)):
        raise Error(f"{path}:{line} does not describe a package: generate the lock file again")
    origin = {*package, *([str(source["type"])] if "type" in source else source)}
    if origin & UNPUBLISHED:
        yield Dependency(path, line, canonical(name), None)
    elif not origin & LOCAL and "editable" not in source:
        yield Dependency(path, line, canonical(name), version.lstrip("=") or None)


def _requirements(tree: Tree, path: str, seen: set[str]) -> Iterator[Dependency]:
    seen.add(path)
    text = tree.text(path)
    if "\0" in text:
        raise Error(f"{path} is not UTF-8: save it as UTF-8")
    for line, statement in _statements(text):
        if include := INCLUDE.fullmatch(statement):
            included = posixpath.normpath(posixpath.join(posixpath.dirname(path), include[1]))
            if not tree.exists(included):
                yield Dependency(path, line, f"line {line}", None)
            elif included not in seen:
                yield from _requirements(tree, included, seen)
        elif requirement := REQUIREMENT.match(statement):
            is_url = statement[requirement.end(1) :].startswith(("+", ":"))
            yield Dependency(
                path, line, f"line {line}" if is_url else canonical(requirement[1]), requirement[2]
            )
        elif statement.startswith(("-e", "--editable")) and "://" in statement:
            yield Dependency(path, line, f"line {line}", None)
        elif not statement.startswith(("-", ".", "/", "$")):
            raise Error(f"{path}:{line} is not a requirement: {statement[:80]}")


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with continued lines joined."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        code = re.sub(r"(^|\s)#.*", "", line).strip()
        parts.append(code.removesuffix("\\"))
        if not code.endswith("\\"):
            if statement := " ".join(parts).strip():
                yield number - len(parts) + 1, statement
            parts = []
