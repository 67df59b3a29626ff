"""Loading a TOML table into a dataclass, with errors that name the key."""

import dataclasses
import types
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from narness.system.errors import Error

T = TypeVar("T")

NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


def load(shape: type[T], table: object, where: str = "") -> T:
    """A dataclass checks its own values by raising ValueError from `__post_init__`."""
    given = expect_table(table, where)
    assert dataclasses.is_dataclass(shape)
    fields = {field.name.replace("_", "-"): field for field in dataclasses.fields(shape)}
    hints = get_type_hints(shape)
    values = {}
    for key, value in given.items():
        expect_known(key, fields, "key", where)
        values[fields[key].name] = _convert(hints[fields[key].name], value, _join(where, key))
    for key, field in fields.items():
        if key not in given and field.default is field.default_factory is dataclasses.MISSING:
            raise Error(f"{where} needs `{key}`")
    try:
        return shape(**values)
    except ValueError as error:
        raise Error(f"{where}: {error}" if where else str(error)) from None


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
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return load(hint, value, where)
    if type(value) is not hint and not (hint is float and type(value) is int):
        raise Error(f"`{where}` must be {NOUNS[hint]}, not {value!r}")
    if hint is str and "\0" in value:
        raise Error(f"`{where}` holds a NUL character")
    return value


def _join(where: str, key: str) -> str:
    return f"{where}.{key}" if where else key
