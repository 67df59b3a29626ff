"""Walks through an import graph, and how to tell a person the way that one took."""

from collections.abc import Callable, Collection, Iterable, Mapping

Trail = dict[str, str]  # each file, with the file that it imports on the way to where the walk began


def walk(paths: Iterable[str], importers: Callable[[Collection[str]], Trail]) -> Trail:
    """Importers, their importers and so on, each by a shortest way."""
    trail: Trail = {}
    frontier = sorted(paths)
    seen = set(frontier)
    while frontier:
        found = importers(frontier)
        trail = found | trail
        frontier = sorted(found.keys() - seen)
        seen.update(frontier)
    return trail


def choose(
    tests: Collection[str], starts: Iterable[Mapping[str, str]], reach: Callable[[Collection[str]], Trail]
) -> tuple[tuple[str, str], ...]:
    """The tests that lead to a start, each with its first reason. A start maps files to what they do."""
    chosen: dict[str, str] = {}
    for reasons in starts:
        trail = reach(reasons)
        for test in tests:
            if test not in chosen and (test in reasons or test in trail):
                chosen[test] = _explain(test, trail, reasons)
    return tuple(chosen.items())


def _explain(test: str, trail: Trail, reasons: Mapping[str, str]) -> str:
    way = [test]
    while way[-1] not in reasons:
        way.append(trail[way[-1]])
    if len(way) == 1:
        return reasons[test]
    through = f" (through {', '.join(way[1:-1])})" if len(way) > 2 else ""
    return f"depends on {way[-1]}{through}, which {reasons[way[-1]]}"
