"""How often each rule was delivered, caught something or was corrected again, for this person."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from narness.system.errors import Error
from narness.system.state import State, of_project, of_session

Use = Literal["delivered", "caught", "corrected"]
USES: tuple[Use, ...] = ("delivered", "caught", "corrected")


def count(root: Path, use: Use, ids: Sequence[str]) -> None:
    if ids:
        # A count that is lost is no reason to trouble anyone.
        with suppress(Error), _state(root).updating() as data:
            counts = data.setdefault(use, {})
            for id in ids:
                counts[id] = counts.get(id, 0) + 1


def count_catches(root: Path, session: str, rules: Mapping[str, str]) -> None:
    """`rules` gives the rule of each finding, by the finding's name."""
    with suppress(Error), State(of_session(session) / "catches.json").updating() as data:
        known = data.setdefault("findings", {})
        count(root, "caught", [rule for finding, rule in rules.items() if finding not in known])
        known |= rules


def counts(root: Path) -> dict[Use, dict[str, int]]:
    data = _state(root).read()
    return {use: data.get(use, {}) for use in USES}


def _state(root: Path) -> State:
    return State(of_project(root) / "usage.json")
