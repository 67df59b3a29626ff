"""Mutants in a compiled language, whose runner does not tell which lines a test runs.

One build with a probe before each changed line tells it instead. After that, each mutant is one build.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from narness.model.check import P
from narness.model.job import Job
from narness.model.outcomes import Instrument, TestCase, Trial
from narness.model.suite import selection
from narness.system.errors import Error, Skip
from narness.toolkit.mutation.mutator import HANG_SECONDS, Fate, Mutant, Mutator, Reach
from narness.toolkit.mutation.probes import PROBE, Probes

if TYPE_CHECKING:
    from ast_grep_py import SgNode

HANG_FACTOR = 2  # times the probed run, which built as much as any mutant's and ran more tests


class CompiledMutator(Mutator[P]):
    """An operator that replaces a function's body puts `PROBE` where its change takes effect."""

    probes: Probes

    def __init__(self) -> None:
        self._passing: dict[str, TestCase] = {}
        self._probing_seconds = 0.0

    def tests_behind(self, job: Job[P], record: str, cases: Sequence[TestCase]) -> Sequence[TestCase]:
        """The tests that may have run a probe, by what it recorded."""
        raise NotImplementedError

    def can_name(self, case: TestCase) -> bool:
        """Whether `narrowing` can ask for this test."""
        return bool(case.name)

    def declared(self, function: SgNode) -> Mapping[str, str]:
        """For each placeholder in the operators that replace a body, its text in this function."""
        raise NotImplementedError

    def shows_a_check(self, mutant: Mutant, fate: Fate) -> bool:
        return fate.outcome == "caught" and PROBE in mutant.operator.becomes

    def reach(self, job: Job[P], cases: Sequence[TestCase], lines: Mapping[str, Collection[int]]) -> Reach:
        seconds = self.budget(job)
        log = job.temp / "reached"
        log.write_text("")
        texts, places = self.probes.placed(job.project, lines, log)
        with job.trial({}) as trial, self.rewritten(trial, texts):
            started = time.monotonic()
            try:
                probed = trial.run(selection(replace(job, form="fast")), Instrument(), seconds)
            except Error as error:
                raise Skip(f"could not learn within {seconds:g} s which tests run a line: {error}") from None
            self._probing_seconds = time.monotonic() - started
        if broken := next((case for case in probed if case.outcome == "broken"), None):
            raise Skip(f"a copy with probes in the changed lines does not build: {broken.message}")
        self._passing = {case.id: case for case in probed if case.outcome == "passed"}
        ran = {case.id for case in probed}
        failed = [case for case in probed if case.outcome == "failed"]
        candidates = [*(case for case in cases if case.id in ran), *failed]
        found: defaultdict[int, dict[str, TestCase]] = defaultdict(dict)
        for entry in sorted(set(log.read_text(errors="replace").splitlines())):
            number, _, record = entry.partition("\t")
            found[int(number)] |= {case.id: case for case in self.tests_behind(job, record, candidates)}
        # A test that fails in the copy cannot answer for a line, and may be the one that checks it.
        return {
            place: list(tests.values())
            for place, number in places.items()
            if (tests := found[number]) and tests.keys() <= self._passing.keys()
        }

    def attempt(
        self, job: Job[P], trial: Trial[P], mutants: Sequence[Mutant], deadline: float
    ) -> Iterator[tuple[Mutant, Fate]]:
        deadline -= self._probing_seconds
        log = job.temp / "changed"
        for mutant in mutants:
            log.write_text("")
            with self.rewritten(trial, {mutant.path: self._mutated(job.project, mutant, log)}):
                fate = self._tried(job, trial, mutant, deadline)
            if not fate:
                return
            never_ran = (
                fate.outcome == "survived" and PROBE in mutant.operator.becomes and not log.read_text()
            )
            yield mutant, Fate("void") if never_ran else fate

    def _mutated(self, project: P, mutant: Mutant, log: Path) -> str:
        text = project.tree.text(mutant.path)
        if PROBE not in mutant.operator.becomes:
            return mutant.applied_to(text)
        functions = project.parse(mutant.path).find_all(**self.operators.functions)
        function = next(each for each in functions if each.range().end.index > mutant.start)
        code = mutant.replacement.replace(PROBE, self.probes.call(mutant.path, 0, log))
        for placeholder, value in self.declared(function).items():
            code = code.replace(placeholder, value)
        return self.probes.furnished(mutant.path, replace(mutant, replacement=code).applied_to(text), log)

    def _tried(self, job: Job[P], trial: Trial[P], mutant: Mutant, deadline: float) -> Fate | None:
        """Returns a mutant's fate, or None once the time is over."""
        named = list(filter(self.can_name, mutant.tests))
        if named:
            fate = self._run(trial, named, self.narrowing(job, named), deadline)
            # A changed result can block the change, so it gets a run of all tests before it counts as
            # a survivor: it may reach a test that does not run it, as through a lazy static.
            is_sure = len(named) == len(mutant.tests) and not mutant.operator.changes_result
            if fate != Fate("survived") or is_sure or len(named) == len(self._passing):
                return fate
        return self._run(trial, mutant.tests, Instrument(), deadline)

    def _run(
        self, trial: Trial[P], tests: Sequence[TestCase], how: Instrument, deadline: float
    ) -> Fate | None:
        started, limit = time.monotonic(), HANG_FACTOR * self._probing_seconds + HANG_SECONDS
        if started >= deadline:
            return None
        try:
            cases = trial.run(self.select(trial.project, tests), how, min(limit, deadline - started))
        except Error:
            now = time.monotonic()
            return None if now >= deadline else Fate("caught" if now - started >= limit else "void")
        red = [case for case in cases if case.outcome in ("failed", "broken")]
        for case in red:  # one without a name stands for a test program that crashed
            if case.outcome == "failed" and (case.id in self._passing or not case.name):
                return Fate("caught", case)
        passed = {case.id for case in cases if case.outcome == "passed"}
        return Fate("survived" if not red and all(case.id in passed for case in tests) else "void")
