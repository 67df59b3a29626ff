"""What a lock file says, in any language."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, NamedTuple

from narness.model.tree import Tree
from narness.system.errors import Error


class Release(NamedTuple):
    name: str
    version: str


@dataclass(frozen=True)
class Dependency:
    """One entry of a lock file. The project's own packages are not dependencies."""

    path: str
    line: int
    name: str
    version: str | None  # None unless it is one exact release from a registry: nothing else has advisories


def _leading_numbers(version: str) -> tuple[int, ...]:
    found = re.search(r"\d+(\.\d+)*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


@dataclass(frozen=True)
class Ecosystem:
    """All that it takes to audit a language."""

    language: str
    osv_name: str
    read: Callable[[Tree, str], Iterable[Dependency]]
    upgrade: Callable[[str, Release, str], str]
    """Advice on how to move a lock file's release to a given version."""
    files: tuple[str, ...] = ()
    """Those that pin releases, where they are not the language's `lock_files`."""
    order: Callable[[str], Any] = _leading_numbers
    """The key by which its versions sort."""


def rounds(releases: Iterable[Release]) -> list[dict[str, str]]:
    """For a tool that takes one version of a package at a time: a lock file can hold several."""
    found: list[dict[str, str]] = []
    for name, version in releases:
        if all(name in versions for versions in found):
            found.append({})
        next(versions for versions in found if name not in versions)[name] = version
    return found


def package_tables(tree: Tree, path: str, key: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each `[[key]]` table of a TOML lock file, with the line of its name."""
    tables = tree.toml(path).get(key, [])
    if not isinstance(tables, list) or not all(isinstance(t, dict) and "name" in t for t in tables):
        raise Error(f"{path} is not a lock file: every [[{key}]] needs a `name`")
    return zip(chain(_name_lines(tree.text(path), key), repeat(1)), tables, strict=False)


def _name_lines(text: str, key: str) -> Iterator[int]:
    awaited = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith(f"[[{key}]]"):
            awaited = True
        elif awaited and re.match(r"\s*name\s*=", line):
            awaited = False
            yield number
