"""The plugin that hands the approved rules' checks to the invariants checkpoint."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from narness.model.change import Change
from narness.model.config import Invariant
from narness.model.hookspec import hookimpl
from narness.model.tree import Tree
from narness.rules import folders
from narness.system.errors import Error

if TYPE_CHECKING:
    from narness.rules.model import Rule

BY_HAND = "to change it, run `narness rules retire {}`, or raise the `version` in its file"


@hookimpl
def narness_invariants(
    tree: Tree, change: Change, by_agent: bool, notes: list[str], errors: list[str]
) -> list[Invariant]:
    edited = any((edit.old_path or "").startswith(folders.SHARED) for edit in change.values())
    if not (edited or folders.might_hold_rules(str(tree.root))):
        return []
    from narness.rules import catalogue, link

    found = catalogue.of_project(tree.home, tree=tree.root)
    notes += (f"a rule is skipped: {trouble}" for trouble in found.troubles if trouble not in found.lapses)
    errors += [*found.lapses, *link.troubles(tree.home)]
    invariants = {
        entry.id: replace(Invariant(**entry.invariant), paths=tuple(entry.applies_to))
        for entry in found.entries
        if entry.invariant
    }
    for id, invariant in invariants.items():
        file = f"{folders.SHARED}/{id}.toml"
        # Other tools write `...` where ast-grep has `$$$`.
        if invariant.pattern and tree.exists(file) and (file in change or "..." in invariant.pattern):
            errors += _disproof(tree, file)
    for former in _undecided(tree, change, by_agent) if edited else ():
        if invariants.get(former.id) != former:
            invariants[former.id] = former
            how = "no person confirmed its change" if by_agent else BY_HAND.format(former.id)
            notes.append(f"the rule `{former.id}` still applies as it was: {how}")
    return list(invariants.values())


def _disproof(tree: Tree, file: str) -> list[str]:
    """A rule that was typed by hand has not been tried on its own examples."""
    from narness.rules import proof, storage

    try:
        proof.prove(storage.read(tree.root / file))
    except Error as error:
        return [f"{file}: {error}"]
    return []


def _undecided(tree: Tree, change: Change, by_agent: bool) -> Iterator[Invariant]:
    """The former checks of rule files that changed without a decision, which raises a rule's version."""
    from narness.rules import receipts, storage

    def loaded(content: bytes, path: str) -> "Rule | None":
        with suppress(Error):
            return storage.parse(content, Path(path))
        return None

    for edit in change.values():
        if not (path := edit.old_path) or Path(path).parent != Path(folders.SHARED):
            continue
        before = loaded(edit.read_old(), path)
        if not (before and before.in_force and (invariant := before.invariant())):
            continue
        after = loaded(tree.read(path), path) if tree.exists(path) else None
        is_decided = after and after.version > before.version
        if not is_decided or (by_agent and not receipts.is_confirmed(tree.home, before.id, tree.text(path))):
            yield invariant
