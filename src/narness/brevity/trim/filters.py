"""Choosing the filter for an output, and asking it about each line."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from narness.model.trim import Filter
from narness.system import files, schema
from narness.system.errors import Error

GENERAL = Filter("general", command=".")
SOUGHT_IN = 4000  # characters of a command
PATIENCE_SECONDS = 0.2  # for one pattern on one line

Search = Callable[[str], object]
Engine = Callable[[str], Search]


def trusted_engine(pattern: str) -> Search:
    """For narness's own patterns."""
    return re.compile(pattern).search


def timed_engine(pattern: str) -> Search:
    """For other people's patterns. One that backtracks without end raises TimeoutError."""
    import regex

    try:
        return partial(regex.compile(pattern).search, timeout=PATIENCE_SECONDS)
    except regex.error as error:
        raise Error(f"`{pattern}` is not a valid regex: {error}") from None


class Reader:
    """A filter, compiled."""

    def __init__(self, source: Filter, engine: Engine = trusted_engine) -> None:
        self.filter = source
        roles = {"begin": [source.begin], "end": [source.end], "keep": source.keep, "strip": source.strip}
        self._searches = [(role, engine(each)) for role, listed in roles.items() for each in listed if each]

    def role(self, line: str) -> str:
        for role, search in self._searches:
            if search(line):
                return role
        return ""


class FilterSet(NamedTuple):
    """Filters of one origin."""

    filters: Sequence[Filter]
    engine: Engine

    def matching(self, command: str, first_line: str) -> list[Filter]:
        return [
            each
            for each in self.filters
            if (each.command and self.engine(each.command)(command[:SOUGHT_IN]))
            or (each.opening and self.engine(each.opening)(first_line))
        ]


@cache
def built_in() -> FilterSet:
    with open(os.path.join(os.path.dirname(__file__), "filters.toml"), "rb") as stream:
        tables = files.parse_toml(stream.read(), "filters.toml")["filters"]
    return FilterSet([schema.load(Filter, table) for table in tables], trusted_engine)


def choose(filter_sets: Iterable[FilterSet], command: str, first_line: str) -> Reader:
    """From the first set that has a match."""
    for filter_set in filter_sets:
        match filter_set.matching(command, first_line):
            case [only]:
                return Reader(only, filter_set.engine)
            case [first, *_] as several:  # as in `git diff && pytest`: one's noise may be the other's point
                content, fold = any(each.content for each in several), all(each.fold for each in several)
                return Reader(Filter(first.id, command=".", content=content, fold=fold))
    return Reader(GENERAL)
