"""What each of narness's own rules means. Only `narness explain` and the manual read this."""

import tomllib
from pathlib import Path
from typing import NamedTuple

# What reports a rule, where that is not one checkpoint.
TITLES = {
    "several": "Several checkpoints",
    "guards": "Guards on an agent's commands",
    "commit-msg": "Commit messages",
    "doctor": "narness doctor",
    "project": "This project's own",
}
OUTSIDE_THE_GATE = ("guards", "commit-msg", "doctor")  # where no waiver applies


class Entry(NamedTuple):
    rule: str
    source: str  # a checkpoint, or a key of `TITLES`
    means: str
    example: str
    fix: str
    waivable: bool


def built_in() -> list[Entry]:
    sources = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [
        Entry(rule, source, **{"waivable": source not in OUTSIDE_THE_GATE, **told})
        for source, rules in sources.items()
        for rule, told in rules.items()
    ]


def title(source: str) -> str:
    return TITLES.get(source, f"The {source} checkpoint")


def by_source(entries: list[Entry]) -> dict[str, list[Entry]]:
    return {first.source: [each for each in entries if each.source == first.source] for first in entries}
