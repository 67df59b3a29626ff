"""A JSON Schema for narness.toml, from the shapes that read it. `python -m narness.manual` publishes it."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from narness.gate.config import MOMENTS, VERSION
from narness.gate.registry import Registry
from narness.model.config import Config
from narness.system import schema

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
EVERY_CHECKPOINT = "checkpoints.NAME"
MATCHES_NOTHING = "(?!)"

Schema = dict[str, Any]


def of(known: Registry) -> Schema:
    """Plugins may add checkpoints and languages, so other names are left open there."""
    whole = _described(Config)
    keys = whole["properties"]
    keys["version"] = {"const": VERSION}
    keys["moments"]["propertyNames"] = {"enum": list(MOMENTS)}
    for section, shapes in (
        ("checkpoints", {name: each.options for name, each in known.checkpoints.items()}),
        ("languages", {name: each.Settings for name, each in known.languages.items()}),
    ):
        keys[section]["properties"] = {name: _described(shapes[name]) for name in sorted(shapes)}
    told = meanings()
    for table, described in tables(whole):
        shared = told[EVERY_CHECKPOINT] if table.startswith("checkpoints.") else {}
        for name, key in described["properties"].items():
            if meaning := (shared | told.get(table, {})).get(name):
                key["description"] = meaning
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "narness.toml", **whole}


def meanings() -> dict[str, dict[str, str]]:
    """By table and key."""
    return tomllib.loads(Path(__file__).with_name("config_keys.toml").read_text("utf-8"))


def tables(described: Schema, name: str = "") -> Iterator[tuple[str, Schema]]:
    """A table and all those within it, each with its dotted name."""
    yield name, described
    for key, part in described["properties"].items():
        if is_table(part):
            yield from tables(part.get("items", part), f"{name}.{key}".lstrip("."))


def is_table(described: Schema) -> bool:
    """Whether it has keys of fixed names, or is a list of tables that do."""
    return "properties" in described.get("items", described)


def _described(hint: Any) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return {"type": "object"}
    if origin in (UnionType, Union):  # always `X | None`
        return _described(arguments[0])
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "items": _described(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _described(arguments[1])}
    if hint in TYPES:
        return {"type": TYPES[hint]}
    keys = schema.keys(hint)
    required = [name for name, key in keys.items() if key.is_required]
    return {
        "type": "object",
        "properties": {name: _described(key.hint) | _default(hint, key.field) for name, key in keys.items()},
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


def _default(shape: Any, field: str) -> Schema:
    """Nothing for a default that only stands for "unset"."""
    defaults = (
        {each.name: each.default for each in fields(shape)} if is_dataclass(shape) else shape._field_defaults
    )
    value = defaults.get(field, MISSING)
    if type(value) is tuple and value:
        return {"default": list(value)}
    return {"default": value} if type(value) in TYPES and value not in ("", MATCHES_NOTHING) else {}
