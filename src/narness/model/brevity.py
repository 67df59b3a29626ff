"""The shapes of `[terse]` and `[commit-msg]`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Level = Literal["off", "brief", "terse", "ultra"]


class Terse(NamedTuple):
    prose: Level | None = None
    code: bool | None = None
    models: Mapping[str, Level] = {}  # by a part of the model's name: the level where nothing else gives one


class CommitMessages(NamedTuple):
    enabled: bool = False  # whether `narness init` installs the hook
    types: tuple[str, ...] = (
        *("feat", "fix", "perf", "refactor", "docs", "test", "build", "ci", "style", "chore", "revert"),
    )
    forbid_attribution: bool = False
