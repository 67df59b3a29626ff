"""Loading a TOML table into a record, with errors that name the key."""

import types
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from narness.system.errors import Error

T = TypeVar("T")

NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


class Key(NamedTuple):
    field: str
    hint: Any
    is_required: bool


def load(shape: type[T], table: object, where: str = "") -> T:
    """A shape checks its own values by raising ValueError from `__post_init__`."""
    given, known = expect_table(table, where), keys(shape)  # type: ignore[arg-type]
    values = {}
    for key, value in given.items():
        expect_known(key, known, "key", where)
        values[known[key].field] = _convert(known[key].hint, value, _join(where, key))
    for key, each in known.items():
        if each.is_required and key not in given:
            raise Error(f"{where} needs `{key}`".lstrip())
    try:
        loaded = shape(**values)
        if isinstance(loaded, tuple) and hasattr(loaded, "__post_init__"):
            loaded.__post_init__()
        return loaded
    except ValueError as error:
        raise Error(f"{where}: {error}" if where else str(error)) from None


@cache
def keys(shape: Any) -> dict[str, Key]:
    """A shape is a dataclass or a named tuple."""
    if issubclass(shape, tuple):
        record: Any = shape
        required = {name: name not in record._field_defaults for name in record._fields}
    else:
        from dataclasses import MISSING, fields

        required = {each.name: each.default is each.default_factory is MISSING for each in fields(shape)}
    hints = get_type_hints(shape)
    return {name.replace("_", "-"): Key(name, hints[name], needed) for name, needed in required.items()}


def expect_table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Error(f"`{where}` must be a table, not {value!r}")
    return value


def expect_known(name: str, known: Iterable[str], noun: str, where: str = "") -> None:
    choices = list(known)
    if name not in choices:
        from difflib import get_close_matches

        nearest = get_close_matches(name.lower(), choices, n=1, cutoff=0)
        advice = f"; did you mean `{nearest[0]}`?" if nearest else ""
        raise Error(f"unknown {noun} `{name}`{f' in `{where}`' if where else ''}{advice}")


def _convert(hint: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return value
    if origin in (types.UnionType, Union):  # always `X | None`
        return None if value is None else _convert(arguments[0], value, where)
    if origin is Literal:
        if value not in arguments:
            raise Error(f"`{where}` must be one of {', '.join(map(repr, arguments))}, not {value!r}")
        return value
    if origin is tuple:
        if not isinstance(value, list):
            raise Error(f"`{where}` must be a list, not {value!r}")
        return tuple(_convert(arguments[0], item, f"{where}[{n}]") for n, item in enumerate(value, 1))
    if origin is Mapping:
        items = expect_table(value, where).items()
        return {key: _convert(arguments[1], item, _join(where, key)) for key, item in items}
    if hint not in NOUNS:
        return load(hint, value, where)
    if type(value) is not hint and not (hint is float and type(value) is int):
        raise Error(f"`{where}` must be {NOUNS[hint]}, not {value!r}")
    if hint is str and "\0" in value:
        raise Error(f"`{where}` holds a NUL character")
    return value


def _join(where: str, key: str) -> str:
    return f"{where}.{key}" if where else key
