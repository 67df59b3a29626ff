"""Other values of the same type, for a mutant to return.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import copy
import datetime
import enum
import numbers
import pathlib
from contextlib import suppress
from typing import Any

WORD = "narness"
DEPTH = 3

changed: list[bool] = []  # a mutant that never changed a value shows nothing


def other_values(value: Any) -> Any:
    """Containers keep their shape, and other objects stay as they are."""
    return _noted(value, _other(value, DEPTH, False))


def other_attributes(value: Any) -> Any:
    """An object's attributes may be no part of what it stands for, so a test may be right to pass."""
    return _noted(value, _other(value, DEPTH, True))


def other_shape(value: Any) -> Any:
    """Containers lose their items, or gain one. What cannot be changed gives way to a bare object."""
    kind = type(value)
    if kind in (list, set, frozenset):
        return _noted(value, kind() if value else kind([WORD]))
    if kind is dict:
        return _noted(value, {} if value else {WORD: WORD})
    return value if value is None or _other(value, DEPTH, False) is not value else _noted(value, object())


def _noted(value: Any, other: Any) -> Any:
    if other is not value:
        changed.append(True)
    return other


def _other(value: Any, depth: int, in_objects: bool) -> Any:
    """The value itself if there is no other."""
    with suppress(Exception):
        if isinstance(value, enum.Enum):
            return next(each for each in type(value) if each is not value)
        if isinstance(value, bool):
            return not value
        if isinstance(value, numbers.Number):
            number: Any = value
            return number * 1000 + (-1000 if number < 0 else 1000)  # far off, and with the same sign
        if type(value) in (str, bytes):
            return WORD if isinstance(value, str) else WORD.encode()
        if isinstance(value, (datetime.date, datetime.timedelta)):
            return value + datetime.timedelta(days=400, seconds=4000)
        if isinstance(value, pathlib.PurePath):
            return type(value)(WORD)
        if depth:
            return _with_other_parts(value, depth - 1, in_objects)
    return value


def _with_other_parts(value: Any, depth: int, in_objects: bool) -> Any:
    if isinstance(value, (list, tuple, set, frozenset)):
        items = [_other(each, depth, in_objects) for each in value]
        kept = [old for new, old in zip(items, value) if new is old]  # noqa: B905
        # What matters may be the part that cannot be changed, such as a function beside its name.
        is_same = len(kept) == len(items) or (not in_objects and any(map(callable, kept)))
        return value if is_same else getattr(value, "_make", type(value))(items)
    is_mapping = isinstance(value, dict)
    if callable(value) or not (is_mapping or in_objects):
        return value
    slots = (name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ()))
    names = [] if is_mapping else [*getattr(value, "__dict__", ()), *slots]
    parts = value if is_mapping else {name: getattr(value, name, None) for name in names if name[:2] != "__"}
    others = {
        key: other
        for key, each in parts.items()
        if (other := _other(each, depth if is_mapping else 0, in_objects)) is not each
    }
    if not others:
        return value
    twin = copy.copy(value)
    if twin is value:
        return value
    for key, other in others.items():
        twin.__setitem__(key, other) if is_mapping else object.__setattr__(twin, key, other)
    return twin
