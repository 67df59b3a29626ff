"""Removing from the record the passed tests that a change may have affected."""

from collections.abc import Collection, Mapping

from narness.model.change import Edit
from narness.toolkit.records.outline import ANYTHING, Outliner, file_of, function_of, in_words
from narness.toolkit.records.stored import Stored

MOST_FILES = 200  # past this, as after a long pull, it is quicker to start afresh


class Invalidator:
    def __init__(self, stored: Stored, outliner: Outliner) -> None:
        self._stored = stored
        self._outliner = outliner
        self._uses: dict[str, str] = {}  # those that may now do something else, each with the reason
        self._whole: dict[str, str] = {}  # the files that changed beyond what the record can follow
        self._run: set[str] = set()  # the files that a test which is due will run

    def edits(self, changed: Mapping[str, Edit | None]) -> None:
        if len(changed) > MOST_FILES:
            self.file("", f"{len(changed):,} files changed")
        if not changed or self._is_empty:
            return
        self._uses[ANYTHING] = "starts a process, or does something else that cannot be followed"
        for path, edit in changed.items():
            self._uses[path] = f"reads {path}, which changed"
            self._compare(path, edit)
        self._follow_shared_values()
        self._forget_statements(changed)
        for path, why in self._whole.items():
            self.file(path, why)
        self.uses(self._uses)
        for path in changed:
            if path in self._stored.tests:  # it may have gained a doctest
                self._stored.due.setdefault(path, "changed")
            if path in self._stored.shared.followed and path not in self._whole:
                self._drop_unloaded(path)
                self.import_once(path)

    def file(self, path: str, why: str = "") -> None:
        """Drop the tests that can depend on a file, by their imports or by the record. With "", all."""
        if self._is_empty:
            return
        stored, selected = self._stored, self._outliner.affected(path) if path else None
        if selected is None or selected.everything:
            stored.why_incomplete = why or (selected and selected.everything) or ""
            stored.tests.clear()
            stored.due.clear()
            return
        for test, reason in selected.chosen:
            if stored.tests.pop(test, None) or test not in stored.due:
                stored.due[test] = why or reason
        self.uses(dict.fromkeys(self._known_uses(path), f"runs {path}, and {why or 'that changed'}"))

    def uses(self, reasons: Mapping[str, str]) -> None:
        stale = reasons.keys()
        for path, tests in self._stored.tests.items():
            for id in [id for id, test in tests.items() if not test.uses.isdisjoint(stale)]:
                met = stale & tests.pop(id).uses
                self._run.update(file_of(use) for use in met if file_of(use) != use)
                if path not in self._stored.due:
                    self._stored.due[path] = reasons[min(met, key=lambda use: (use == ANYTHING, use))]

    def import_once(self, path: str) -> None:
        """Some test must show that the file still loads. One in a file that runs anyway costs least."""
        stored, uses = self._stored, self._known_uses(path)
        if path in self._run:
            return
        for file in sorted(stored.tests, key=lambda each: (each not in stored.due, len(stored.tests[each]))):
            if id := next((id for id, test in stored.tests[file].items() if test.uses & uses), None):
                del stored.tests[file][id]
                stored.due.setdefault(file, f"shows that {path} still loads")
                return
        self.file(path)

    @property
    def _is_empty(self) -> bool:
        return bool(self._stored.why_incomplete and not self._stored.tests)

    def _drop_unloaded(self, path: str) -> None:
        """A test file that imports a file and never loads it may get its code another way, as by a macro."""
        stored = self._stored
        for file, reason in self._outliner.affected(path).chosen if self._outliner.by_file else ():
            if not any(f"{path}::" in test.uses for test in stored.tests.get(file, {}).values()):
                stored.tests.pop(file, None)
                stored.due.setdefault(file, reason)

    def _known_uses(self, path: str) -> set[str]:
        sets = {test.uses for tests in self._stored.tests.values() for test in tests.values()}
        return {use for use in frozenset().union(*sets) if use.startswith(f"{path}::")}

    def _compare(self, path: str, edit: Edit | None) -> None:
        outliner = self._outliner
        before = edit and path in self._stored.shared.followed and outliner.outline(path, edit.before)
        after = edit and before and outliner.outline(path, edit.after)
        if not (before and after):
            self._whole[path] = ""
            return
        changed = [
            name
            for name, function in before.functions.items()
            if name not in after.functions or after.functions[name].digest != function.digest
        ]
        if "" in changed or before.declared.items() - after.declared.items():
            self._whole[path] = f"{path} changed outside the bodies of its functions"
        for name in filter(None, changed):
            self._uses[f"{path}::{name}"] = f"runs {in_words(f'{path}::{name}')}, which changed"
        if added := sorted(after.declared.keys() - before.declared.keys()):
            for use in outliner.noticing(path, added):
                self._mark_stale(use, f"could notice the new `{added[0]}` in {path}")

    def _mark_stale(self, use: str, why: str) -> None:
        if file_of(use) == use:
            self._whole.setdefault(use, f"{use} {why}")
        else:
            self._uses.setdefault(use, f"runs {in_words(use)}, which {why}")

    def _follow_shared_values(self) -> None:
        """A test depends on a function that it never ran if another test or an import kept the result."""
        shared, seen = self._stored.shared, set[str]()
        while reached := {
            store: min(met)
            for store, uses in shared.stores.items()
            if store not in seen and (met := self._uses.keys() & {store, *uses})
        }:
            seen.update(reached)
            for store, cause in reached.items():
                why = f"may use a value kept from {'a process' if cause == ANYTHING else in_words(cause)}"
                for use in (store, *self._outliner.mentioning(shared.names.get(store, ()))):
                    self._mark_stale(use, why)
        for path, uses in shared.imports.items():
            if met := self._uses.keys() & uses - {path}:
                cause = "a process" if min(met) == ANYTHING else in_words(min(met))
                self._whole.setdefault(
                    path, f"{f'importing {path}' if path else 'start-up'} depends on {cause}"
                )

    def _forget_statements(self, changed: Collection[str]) -> None:
        """Statements are recorded by number, which holds only for one version of a function."""
        stale = {*self._uses, *(f"{path}::" for path in changed)}
        for uses in (*self._stored.shared.imports.values(), *self._stored.shared.stores.values()):
            uses -= {use for use in uses if use != function_of(use) in stale}
