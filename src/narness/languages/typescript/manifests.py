"""package.json, and the files that are written like it."""

from functools import lru_cache
from typing import Any

from narness.api import Error, Tree, folders_above, is_fixture, join, parse_jsonc
from narness.languages.typescript import MANIFEST

DEPENDENCY_TABLES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
# A manifest with nothing but these tells Node how to load a folder of the package around it.
LOADING_KEYS = frozenset({"type", "main", "module", "types", "sideEffects"})


def read(tree: Tree, path: str) -> dict[str, Any]:
    """A JSON object that may have comments and trailing commas. Empty for a missing file. It is shared."""
    return _parse(tree.text(path), path)


@lru_cache(maxsize=1024)
def _parse(text: str, path: str) -> dict[str, Any]:
    try:
        value = parse_jsonc(text)
    except ValueError as error:
        raise Error(f"{path} is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise Error(f"{path} must hold a JSON object")
    return value


def dependencies(manifest: dict[str, Any]) -> dict[str, str]:
    """Each package that a manifest asks for, with its range."""
    tables = (table for name in DEPENDENCY_TABLES if isinstance(table := manifest.get(name), dict))
    return {name: str(wanted) for table in tables for name, wanted in table.items()}


def package_folder(tree: Tree, folder: str) -> str | None:
    """The nearest folder with a manifest that describes a package, and not a test's data."""
    found = [
        above
        for above in folders_above(join(folder, "_"))
        if tree.exists(join(above, MANIFEST)) and not is_fixture(tree, above, ["node_modules"])
    ]
    return next((each for each in found if each == found[-1] or not _is_marker(tree, each)), None)


def _is_marker(tree: Tree, folder: str) -> bool:
    try:
        return read(tree, join(folder, MANIFEST)).keys() <= LOADING_KEYS
    except Error:  # its own project reports that
        return False
