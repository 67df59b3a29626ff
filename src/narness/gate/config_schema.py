"""A JSON Schema for narness.toml, from the shapes that read it. `python -m` on this module prints it."""

import json
from collections.abc import Mapping
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from narness.gate.config import MOMENTS, VERSION
from narness.gate.registry import Registry, registry
from narness.model.config import Config
from narness.system import schema

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}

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
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "narness.toml", **whole}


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
        "properties": {name: _described(key.hint) for name, key in keys.items()},
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


if __name__ == "__main__":
    print(json.dumps(of(registry()), indent=2))
