"""Splicing settings files, which mix a test runner's settings with others."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

SECTION = re.compile(r"^(?=\[)", re.M)
DEPENDENCY_KEY = re.compile(r"dependenc|requires|sources|features|patch|overrides|resolutions", re.I)


def splice_toml(source: str, tests: str, keys: Iterable[str]) -> str:
    """Keys are dotted, and `*` stands for any. Tables in an array are told apart by their `name`."""
    import tomli_w

    try:
        into, donor = tomllib.loads(source), tomllib.loads(tests)
    except tomllib.TOMLDecodeError:
        return source  # the runner says what is wrong with it
    for key in keys:
        _copy(into, donor, key.split("."))
    return tomli_w.dumps(into)


def splice_json(source: str, tests: str, keys: Iterable[str]) -> str:
    try:
        into, donor = json.loads(source), json.loads(tests or "{}")
    except ValueError:
        return source
    for key in keys:
        _copy(into, donor, key.split("."))
    return json.dumps(into, indent=2)


def splice_ini(source: str, tests: str, header: str) -> str:
    kept = [each for each in SECTION.split(source) if not each.startswith(header)]
    taken = [each for each in SECTION.split(tests) if each.startswith(header)]
    return "".join(f"{each.strip()}\n" for each in kept + taken if each.strip())


def dependencies(path: str, text: str) -> object:
    """What a manifest or a lock file says of them. All of a file that cannot be taken apart."""
    if "lock" in path.rpartition("/")[2] or not path.endswith((".toml", ".json")):
        return text
    try:
        return list(_dependency_tables(tomllib.loads(text) if path.endswith(".toml") else json.loads(text)))
    except ValueError:
        return text


def _dependency_tables(node: object) -> Iterator[tuple[str, object]]:
    for key, value in sorted(node.items()) if isinstance(node, dict) else ():
        yield from [(key, value)] if DEPENDENCY_KEY.search(key) else _dependency_tables(value)


def _copy(into: dict[str, Any], donor: dict[str, Any], key: list[str]) -> None:
    first, *rest = key
    for name in sorted({*into, *donor}) if first == "*" else [first]:
        ours, theirs = into.pop(name, {}), donor.get(name, {})
        if not rest:
            ours = theirs
        elif isinstance(ours, list):
            namesakes = {each.get("name"): each for each in theirs}
            for table in ours:
                _copy(table, namesakes.get(table.get("name"), {}), rest)
        elif isinstance(ours, dict) and isinstance(theirs, dict):
            _copy(ours, theirs, rest)
        if ours != {}:
            into[name] = ours
