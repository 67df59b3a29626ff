"""Adding to and removing from a JSON text, with every other character left in its place."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from narness.setup.changes import line_end
from narness.system.jsonc import without_comments

VALUE_AHEAD = re.compile(r"[^\s,:]")

Route = Sequence[str | int]  # the keys and indexes that lead to a value


class Member(NamedTuple):
    key: str | int
    start: int  # of the key, in an object
    value: int
    end: int


def parse(text: str, *, comments: bool) -> Any:
    return json.loads(without_comments(text) if comments else text.removeprefix("\ufeff"))


def add(text: str, route: Route, value: Any, key: str | None = None) -> str:
    """At the end of an array, or with a key at the end of an object."""
    opening, members, closing = _container(text, route)
    unit = _indent_unit(text)
    item = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=unit)
    place = len(text[:closing].rstrip())
    gap = text[place:closing]
    if unit is None:
        item = f" {item}" if members else item
    else:
        outer = _indent_at(text, opening)
        has_own_line = members and "\n" in text[opening : members[-1].start]
        inner = _indent_at(text, members[-1].start) if has_own_line else outer + unit
        item = f"\n{item}".replace("\n", line_end(text) + inner)
        gap = gap if members or "\n" in gap else line_end(text) + outer
    comma = members[-1].end if members else place
    return text[:comma] + ("," if members else "") + text[comma:place] + item + gap + text[closing:]


def change(text: str, route: Route, value: str) -> str:
    member = {each.key: each for each in _container(text, route[:-1])[1]}[route[-1]]
    return text[: member.value] + json.dumps(value, ensure_ascii=False) + text[member.end :]


def remove(text: str, route: Route) -> str:
    opening, members, closing = _container(text, route[:-1])
    gone = next(member for member in reversed(members) if member.key == route[-1])
    start = len(text[: gone.start].rstrip())
    if without_comments(text)[start - 1] == " " and not re.match(r",?\s*\n", text[gone.end :]):
        start = gone.start  # what follows would join the comment before it
    if len(members) == 1:
        rest = text[opening + 1 : start] + text[gone.end : closing]
        return text[: opening + 1] + (rest if rest.strip() else "") + text[closing:]
    if gone == members[-1]:
        comma = without_comments(text).index(",", members[-2].end)
        return text[:comma] + text[comma + 1 : start] + text[gone.end :]
    comma = without_comments(text).index(",", gone.end)
    return text[:start] + text[gone.end : comma] + text[comma + 1 :]


def _container(text: str, route: Route) -> tuple[int, list[Member], int]:
    plain = without_comments(text)
    opening = _next(plain, 0)
    for key in route:
        opening = {member.key: member.value for member in _members(plain, opening)}[key]
    members = _members(plain, opening)
    return opening, members, _next(plain, members[-1].end if members else opening + 1)


def _members(plain: str, opening: int) -> list[Member]:
    decode = json.JSONDecoder().raw_decode
    members: list[Member] = []
    end = opening + 1
    while plain[start := _next(plain, end)] not in "]}":
        key, end = decode(plain, start) if plain[opening] == "{" else (len(members), start)
        value = _next(plain, end)
        _, end = decode(plain, value)
        members.append(Member(key, start, value, end))
    return members


def _next(plain: str, position: int) -> int:
    return next(VALUE_AHEAD.finditer(plain, position)).start()


def _indent_unit(text: str) -> str | None:
    """None for a text that is written on one line."""
    if found := re.search(r'\n([ \t]*)"', without_comments(text)):
        return found[1]
    return None if '"' in without_comments(text) else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip(" \t"))
