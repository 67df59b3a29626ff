"""How tsconfig files lead to one another."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from narness.api import Error, Tree, join, within
from narness.languages.typescript import manifests

NAME = "tsconfig.json"


def with_references(tree: Tree, config: str) -> list[str]:
    """A config, then those that it refers to, directly or not."""

    def references(path: str) -> Iterator[str]:
        for each in _listed(tree, path, "references"):
            if isinstance(each, dict):
                target = join(posixpath.dirname(path), str(each.get("path")))
                yield target if target.endswith(".json") else join(target, NAME)

    return _reach(tree, config, references)


def lineage(tree: Tree, config: str) -> list[str]:
    """A config, then the files of the repository that it extends, directly or not."""

    def parents(path: str) -> Iterator[str]:
        for each in _listed(tree, path, "extends"):
            if str(each).startswith("."):
                target = join(posixpath.dirname(path), str(each))
                yield target if tree.exists(target) else f"{target}.json"

    return _reach(tree, config, parents)


def is_solution(tree: Tree, config: str) -> bool:
    """Whether a config only lists others."""
    with suppress(Error):
        settings = manifests.read(tree, config)
        return settings.get("files") == [] and not settings.get("include") and "extends" not in settings
    return False


def looks_elsewhere(tree: Tree, config: str, folder: str) -> bool:
    """Whether a config only inherits its `include`, from a tsconfig.json that names nothing in a folder."""
    chain = lineage(tree, config)
    naming = [path for path in chain if _listed(tree, path, "include") or _listed(tree, path, "files")]
    if not naming or any(path == config or posixpath.basename(path) != NAME for path in naming):
        return False
    for path in naming:
        for pattern in (*_listed(tree, path, "include"), *_listed(tree, path, "files")):
            start = join(posixpath.dirname(path), re.sub(r"[^/]*[*?$].*", "", str(pattern)) or ".")
            if within(start, folder) or within(folder, start):
                return False
    return True


def _listed(tree: Tree, config: str, key: str) -> list[object]:
    with suppress(Error):  # tsc says where a config is broken
        value = manifests.read(tree, config).get(key) or []
        return value if isinstance(value, list) else [value]
    return []


def _reach(tree: Tree, start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    found = [start]
    for path in found:
        found += [each for each in dict.fromkeys(neighbours(path)) if each not in found and tree.exists(each)]
    return found
