"""How far down the ladder each rule is, and which to sink next."""

from pathlib import Path
from typing import NamedTuple

from narness.rules import catalogue, usage
from narness.rules.entry import Entry

CORRECTED_WEIGHT = 1000  # a rule that was ignored matters more than one that only costs tokens


class Rung(NamedTuple):
    id: str
    text: str
    level: str
    held_by: str
    delivered: int
    caught: int
    corrected: int


def rungs(root: Path) -> list[Rung]:
    """The prompt's rules first, by how much a check would gain."""
    counts = usage.counts(root)
    found = [
        Rung(entry.id, entry.text, *_level(entry), *(counts[use].get(entry.id, 0) for use in usage.USES))
        for entry in catalogue.of_project(root).entries
        if not entry.is_memory
    ]
    return sorted(found, key=lambda rung: (rung.level, -rung.corrected * CORRECTED_WEIGHT - rung.delivered))


def next_to_sink(ladder: list[Rung]) -> Rung | None:
    return next((rung for rung in ladder if rung.held_by == "prompt"), None)


def _level(entry: Entry) -> tuple[str, str]:
    return ("L4", "invariant") if entry.invariant else ("L3", "guard") if entry.guard else ("L1", "prompt")
