"""Narrowing many things down to the few that may resemble one, so that not every pair is compared."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

MOST = 40  # up to so many, all are compared


class Neighbours(Generic[T]):
    def __init__(self, items: Sequence[T], features: Callable[[T], Iterable[Hashable]]) -> None:
        self._items = items
        self._features = features
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        for index, item in enumerate(items if len(items) > MOST else ()):
            for feature in features(item):
                self._holders[feature].append(index)

    def of(self, item: T, place: float) -> Sequence[T]:
        """Returns the items that share this one's rarest features.

        If there are too many, those nearest to `place` win, which is a position in the list from 0 to 1.
        """
        if len(self._items) <= MOST:
            return self._items
        found: set[int] = set()
        for holders in sorted((self._holders.get(each, []) for each in self._features(item)), key=_rarity):
            room = MOST - len(found)
            middle = bisect_left(holders, place * len(self._items))
            first = max(min(middle - room // 2, len(holders) - room), 0)
            found.update(holders[first : first + room])
        return [self._items[index] for index in sorted(found)]


def _rarity(holders: list[int]) -> tuple[int, list[int]]:
    """The first holders break ties, so that the order does not depend on that of the features."""
    return len(holders), holders[:3]
