"""What becomes of mutants: remembered where nothing has changed, and otherwise tried within the budget."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import Generic

from narness.api import Fate, Job, Kept, Mutant, Mutator, P, TestCase, Trial, digest
from narness_test_discipline.mutation.mutants import Function


class Fates(Generic[P]):
    def __init__(self, job: Job[P], mutator: Mutator[P], kept: Kept, held: ExitStack) -> None:
        self.of: dict[Mutant, Fate] = {}
        self.seconds = mutator.budget(job)
        self._job = job
        self._mutator = mutator
        self._kept = kept
        self._held = held
        self._trial: Trial[P] | None = None
        self._deadline = 0.0
        self._remembered: dict[str, object] = {}
        self._file_digest = cache(lambda path: digest(job.tree.text(path)))

    def survived(self, mutant: Mutant) -> bool:
        return mutant in self.of and self.of[mutant].outcome == "survived"

    def settle(self, mutants: Sequence[tuple[Function, Mutant]]) -> None:
        """Adds these mutants' fates to `of`, except for those that the time does not allow."""
        keys = {mutant: self._key(function, mutant) for function, mutant in mutants if mutant not in self.of}
        self.of |= {mutant: fate for mutant, key in keys.items() if (fate := self._recall(mutant, key))}
        if unknown := [mutant for mutant in keys if mutant not in self.of]:
            if not self._trial:
                self._trial = self._held.enter_context(self._job.trial({}))
                self._deadline = time.monotonic() + self.seconds
            if time.monotonic() < self._deadline:
                with self._job.supervisor.paused():
                    self.of.update(self._mutator.attempt(self._job, self._trial, unknown, self._deadline))
        for mutant, key in keys.items():
            if fate := self.of.get(mutant):
                self._remembered[key] = [
                    fate.outcome,
                    fate.by and [fate.by.id, fate.by.path, fate.by.name, fate.by.message],
                ]
        self._kept.save(self._remembered)

    def _key(self, function: Function, mutant: Mutant) -> str:
        tests = sorted((case.id, self._file_digest(case.path)) for case in mutant.tests)
        place = (
            self._job.tree.text(mutant.path)[: mutant.start].rpartition("\n")[2],
            mutant.line - function.line,
        )
        return digest(function.path, function.text, place, mutant.replacement, tests)

    def _recall(self, mutant: Mutant, key: str) -> Fate | None:
        """A survivor draws a finding, so it is tried again once anything that its tests use has changed."""
        outcome, by = (self._kept.data or {}).get(key, (None, None))
        is_current = not self._kept.changed or all(case.reused for case in mutant.tests)
        if outcome is None or (outcome == "survived" and not is_current):
            return None
        return Fate(outcome, by and TestCase(by[0], by[1], by[2], "failed", message=by[3]))
