"""The plugin that hands the approved rules' checks to the invariants checkpoint."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from narness.model.change import Change
from narness.model.config import Invariant
from narness.model.hookspec import hookimpl
from narness.model.tree import Tree
from narness.rules import folders
from narness.system.errors import Error


@hookimpl
def narness_invariants(tree: Tree, untrusted: Change, notes: list[str]) -> list[Invariant]:
    edited = any((edit.old_path or "").startswith(folders.SHARED) for edit in untrusted.values())
    if not (edited or folders.might_hold_rules(str(tree.root))):
        return []
    from narness.rules import catalogue

    found = catalogue.of_project(tree.home, tree=tree.root)
    notes += (f"a rule is skipped: {trouble}" for trouble in found.troubles)
    invariants = {
        entry.id: replace(Invariant(**entry.invariant), paths=tuple(entry.applies_to))
        for entry in found.entries
        if entry.invariant
    }
    for former in _unconfirmed(tree, untrusted) if edited else ():
        if invariants.get(former.id) != former:
            invariants[former.id] = former
            notes.append(f"the rule `{former.id}` still applies as it was: no person confirmed its change")
    return list(invariants.values())


def _unconfirmed(tree: Tree, untrusted: Change) -> Iterator[Invariant]:
    """The former checks of rule files that changed other than by `narness rules`."""
    from narness.rules import receipts, shelf

    for edit in untrusted.values():
        if edit.old_path and Path(edit.old_path).parent == Path(folders.SHARED):
            with suppress(Error):  # a file that did not load enforced nothing
                rule = shelf.parse(edit.read_old(), Path(edit.old_path))
                invariant = rule.invariant() if rule.in_force else None
                if invariant and not receipts.is_confirmed(tree.home, rule.id, tree.text(edit.old_path)):
                    yield invariant
