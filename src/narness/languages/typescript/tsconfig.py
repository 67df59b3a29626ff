"""How tsconfig files lead to one another."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from narness.api import Error, Tree, join, matches, within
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


def unwritten(tree: Tree, config: str) -> list[str]:
    """The missing configs that one extends or refers to in a hidden folder, as frameworks generate."""
    references = (each.get("path") for each in _listed(tree, config, "references") if isinstance(each, dict))
    named = (str(each) for each in (*_listed(tree, config, "extends"), *references))
    targets = (join(posixpath.dirname(config), each) for each in named if re.match(r"(\./)?\.\w[^/]*/", each))
    return [path for path in targets if not (tree.exists(path) or tree.exists(f"{path}.json"))]


def outputs(tree: Tree, config: str) -> list[str]:
    """The folders that a build of a config writes to."""
    return [
        _resolved(config, path, options[key])
        for path in lineage(tree, config)
        for options in _listed(tree, path, "compilerOptions")
        for key in ("outDir", "declarationDir")
        if isinstance(options, dict) and key in options
    ]


def includes(tree: Tree, config: str, file: str) -> bool:
    """Whether a config's `files`, or its `include` less its `exclude`, name a file."""

    def patterns(key: str) -> list[str]:
        path = next((each for each in lineage(tree, config) if _listed(tree, each, key)), config)
        return [_resolved(config, path, each) for each in _listed(tree, path, key)]

    def names(globs: list[str]) -> bool:
        return any(within(file, each) or matches([f"/{each}"], file) for each in globs)

    files = patterns("files")
    wanted = patterns("include") or ([] if files else [posixpath.dirname(config) or "."])
    return file in files or (names(wanted) and not names(patterns("exclude")))


def _resolved(config: str, holder: str, value: object) -> str:
    """A path that `holder` gives, as `config` inherits it."""
    path = str(value)
    folder = posixpath.dirname(config if path.startswith("${configDir}") else holder)
    return join(folder, path.replace("${configDir}", "."))
