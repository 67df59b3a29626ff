"""The part of a manifest that says what must be installed."""

import json
import re
import tomllib
from collections.abc import Iterator

DEPENDENCY_KEY = re.compile(r"dependenc|requires|sources|features|patch|overrides|resolutions", re.I)


def dependencies(path: str, text: str) -> object:
    """Returns a manifest's tables of dependencies, or the whole text of a lock file or an unreadable one."""
    if "lock" in path.rpartition("/")[2] or not path.endswith((".toml", ".json")):
        return text
    try:
        return list(_dependency_tables(tomllib.loads(text) if path.endswith(".toml") else json.loads(text)))
    except ValueError:
        return text


def _dependency_tables(node: object) -> Iterator[tuple[str, object]]:
    for key, value in sorted(node.items()) if isinstance(node, dict) else ():
        yield from [(key, value)] if DEPENDENCY_KEY.search(key) else _dependency_tables(value)
