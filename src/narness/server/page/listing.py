"""Search, totals and paging, the same in every view."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from narness.server.page.place import Place

ROWS = 20

T = TypeVar("T")


class Group(NamedTuple):
    name: str
    label: str
    total: int  # of the rows that the search finds


@dataclass(frozen=True)
class Listing(Generic[T]):
    place: Place  # within what there is, whatever was asked for
    rows: Sequence[T]
    groups: list[Group]
    first: int
    total: int
    pages: int


def of(
    place: Place,
    rows: Sequence[T],
    words: Callable[[T], Iterable[str]],
    groups: Mapping[str, Callable[[T], object]],
    size: int = ROWS,
) -> Listing[T]:
    """`groups` are by label, and the first is shown unless the place names another."""
    if sought := _folded(place.search).split():
        texts = (_folded(" ".join(words(row))) for row in rows)
        rows = [row for row, text in zip(rows, texts, strict=True) if all(word in text for word in sought)]
        rows.sort(key=lambda row: place.search not in words(row))  # the row with this very id or name first
    members = {name_of(label): list(filter(belongs, rows)) for label, belongs in groups.items()}
    show = place.show if place.show in members else ""
    found = members[show or next(iter(members))]
    pages = max(math.ceil(len(found) / size), 1)
    start = ((page := min(place.page, pages)) - 1) * size
    shown = found[start : start + size]
    return Listing(
        place._replace(show=show, page=page, row=min(place.row, len(shown))),
        shown,
        [Group(name_of(label), label, len(members[name_of(label)])) for label in groups],
        start + 1,
        len(found),
        pages,
    )


def name_of(label: str) -> str:
    return label.lower().replace(" ", "-")


def everything(_row: object) -> bool:
    return True


def _folded(text: str) -> str:
    """A joiner is not seen, so a search need not have it."""
    return unicodedata.normalize("NFKC", text).casefold().replace("\u200c", "").replace("\u200d", "")
