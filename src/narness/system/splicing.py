"""Giving one version of a settings file another version's part, where several tools share the file."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

SECTION = re.compile(r"^(?=\[)", re.M)


def splice(name: str, text: str, donor: str, parts: Sequence[str]) -> str:
    """`parts` are dotted keys in TOML and JSON, and otherwise the starts of INI sections."""
    if name.endswith(".toml"):
        return _splice_toml(text, donor, parts)
    return (
        _splice_json(text, donor, parts) if name.endswith(".json") else _splice_ini(text, donor, tuple(parts))
    )


def _splice_toml(text: str, donor: str, keys: Iterable[str]) -> str:
    """In a key, `*` stands for any. Tables in an array are told apart by their `name`."""
    import tomllib

    import tomli_w

    try:
        into, given = tomllib.loads(text), tomllib.loads(donor)
    except tomllib.TOMLDecodeError:
        return text  # the tool says what is wrong with it
    for key in keys:
        _copy(into, given, key.split("."))
    return tomli_w.dumps(into)


def _splice_json(text: str, donor: str, keys: Iterable[str]) -> str:
    try:
        into, given = dict(json.loads(text)), dict(json.loads(donor or "{}"))
    except (ValueError, TypeError):
        return text
    for key in keys:
        _copy(into, given, key.split("."))
    return json.dumps(into, indent=2)


def _splice_ini(text: str, donor: str, headers: tuple[str, ...]) -> str:
    kept = [each for each in SECTION.split(text) if not each.startswith(headers)]
    taken = [each for each in SECTION.split(donor) if each.startswith(headers)]
    return "".join(f"{each.strip()}\n" for each in kept + taken if each.strip())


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
