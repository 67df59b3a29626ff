"""What the gate is asked to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from narness.model.config import Config, Invariant, Tier


@dataclass(frozen=True)
class Scope:
    """Which files are judged, and against what."""

    paths: tuple[Path, ...] = ()  # absolute
    base: str | None = None  # compare with the merge base of this ref, in place of HEAD
    since: str | None = None  # compare with exactly this commit or tree
    also: tuple[str, ...] = ()  # with `since`: further bases, whose work is not the change's either
    objects: Path | None = None  # where the objects of `since` are, if the repository lacks them
    everything: bool = False  # no base: every finding counts
    subject: Literal["work tree", "tracked", "index"] = "work tree"
    commit: str | None = None  # judge this commit, in place of `subject`
    tree: str | None = None  # judge this tree of `objects`, which another run of the gate made
    whole: tuple[str, ...] = ()  # the projects that hold these paths are in scope with all their files
    keep: Callable[[str], bool] | None = None  # a caller's own filter on paths from the root

    @property
    def is_work_tree(self) -> bool:
        return self.subject == "work tree" and not (self.commit or self.tree)

    @property
    def names_a_change(self) -> bool:
        return bool(self.base or self.since or self.subject == "index")


@dataclass(frozen=True)
class Shard:
    """One of several machines that share a run."""

    index: int  # from 1
    total: int


@dataclass(frozen=True)
class Request:
    folder: Path  # anywhere in the repository
    scope: Scope = Scope()
    moment: str = "gate"
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    language: str | None = None
    tier: Tier | None = None
    shard: Shard | None = None
    fix: bool = False
    restage: bool = True  # whether fixing the index's files may write to the index
    cache: bool = True
    project_hooks: bool = True  # False where the project's pre-commit hooks have a job of their own
    trying: Invariant | None = None  # to apply in place of the project's own invariants
    strict: bool = False
    accept_waivers: bool = False  # a person accepts the new waivers of protected rules
    config: Config | None = None  # in place of the tree's own
    isolated: bool = False  # judge a snapshot even of a version that the work tree holds
    agent: bool = False  # an agent's hook is asking
    originals: Mapping[Path, str] = field(default_factory=dict)  # files as they were before the agent's edit

    @property
    def mid_edit(self) -> bool:
        return self.agent and self.moment == "edit"
