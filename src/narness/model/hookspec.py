"""The hooks. A plugin is a module in the entry-point group `narness` that implements any of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import pluggy

from narness.model.change import Change
from narness.model.check import AnyCheck, Checkpoint, Wanted
from narness.model.config import Config, Invariant
from narness.model.project import Project
from narness.model.tree import Tree

hookspec = pluggy.HookspecMarker("narness")
hookimpl = pluggy.HookimplMarker("narness")


@hookspec
def narness_checkpoints() -> Iterable[Checkpoint]:  # type: ignore[empty-body]
    """Return new checkpoints. Their names work in `--only`, `[moments]` and `[checkpoints]`."""


@hookspec
def narness_checks(config: Config, wanted: Wanted) -> Iterable[AnyCheck]:  # type: ignore[empty-body]
    """Return checks, for any plugin's checkpoints, in order of preference. Leave out any argument.

    `wanted(checkpoint)` lists the languages that this run needs. To heed it only saves importing the rest.
    """


@hookspec
def narness_invariants(  # type: ignore[empty-body]
    tree: Tree, change: Change, by_agent: bool, notes: list[str], errors: list[str]
) -> Iterable[Invariant]:
    """Return invariants to enforce beside the configuration's. Leave out any argument.

    `change` is all that differs from the base, and `by_agent` says that an agent's hook is asking.
    What is added to `notes` is reported. Add to `errors` why a rule cannot be enforced: the gate then fails.
    """


@hookspec
def narness_languages() -> Iterable[type[Project]]:  # type: ignore[empty-body]
    """Return new languages, each a subclass of Project."""


@hookspec
def narness_dialects(languages: Sequence[str]) -> Iterable[Any]:  # type: ignore[empty-body]
    """Return a Dialect for each of these languages that you serve, so that test discipline can judge it."""
