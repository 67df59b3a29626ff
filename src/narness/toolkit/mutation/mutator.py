"""Running a language's tests against mutants."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple

from narness.model.check import P
from narness.model.job import Job
from narness.model.outcomes import Instrument, TestCase, Trial
from narness.model.project import Selection
from narness.system.errors import Error, Skip
from narness.toolkit.mutation.operators import Operator, Operators

HANG_FACTOR, HANG_SECONDS = 3, 2  # a mutant hangs after this many times its tests' time, plus these seconds

Reach = Mapping[tuple[str, int], Sequence[TestCase]]  # by file and line


@dataclass(frozen=True, eq=False)
class Mutant:
    path: str
    line: int
    function: str
    operator: Operator
    start: int  # in the file's text
    original: str
    replacement: str
    tests: Sequence[TestCase] = ()  # those that run its line, the likeliest to notice first

    def applied_to(self, text: str) -> str:
        """Returns the file's text with this mutant in it. Every line keeps its number."""
        lost = "\n" * (self.original.count("\n") - self.replacement.count("\n"))
        return text[: self.start] + self.replacement + lost + text[self.start + len(self.original) :]


class Fate(NamedTuple):
    outcome: Literal["caught", "survived", "void"]
    """`void`: it does not build, or changed nothing, or no test that passes without it ran it."""
    by: TestCase | None = None
    """The test that failed, with its message. None for a mutant that hung.

    For a survivor, a test that checks something else that the function does.
    """


class Mutator(Generic[P]):
    """With `operators` alone, it finds lines by the record of the tests and runs whole test files."""

    operators: Operators

    def reach(self, job: Job[P], cases: Sequence[TestCase], lines: Mapping[str, Collection[int]]) -> Reach:
        """For those of these changed lines that a test runs, the tests. `cases` have just passed."""
        if all(case.lines is None for case in cases):
            raise Skip("the test runner does not tell which lines a test runs")
        found: dict[tuple[str, int], dict[str, TestCase]] = defaultdict(dict)
        early, stored = cases[0].early_lines or {}, cases[0].stored_lines or {}
        for case in cases:
            for path, ran in (case.lines or {}).items():
                for line in set(ran).intersection(lines.get(path, ())).difference(early.get(path, ())):
                    found[path, line][case.id] = case
        for (path, line), tests in found.items():
            tests |= {case.id: case for case in cases if case.may_run_more or line in stored.get(path, ())}
        return {place: list(tests.values()) for place, tests in found.items()}

    def select(self, project: P, tests: Sequence[TestCase]) -> Selection:
        return Selection(chosen=tuple(dict.fromkeys((case.path, "runs a mutant") for case in tests)))

    def narrowing(self, job: Job[P], tests: Sequence[TestCase]) -> Instrument:
        """What makes the runner take only these tests, and stop at the first that fails."""
        return Instrument()

    def shows_a_check(self, mutant: Mutant, fate: Fate) -> bool:
        """Whether a fate shows that the tests check the function, even if no assertion is seen to fail."""
        return False

    def attempt(
        self, job: Job[P], trial: Trial[P], mutants: Sequence[Mutant], deadline: float
    ) -> Iterator[tuple[Mutant, Fate]]:
        """Try them in this order, in the trial's tree, until `time.monotonic()` reaches the deadline."""
        controls: dict[str, tuple[set[str], float]] = {}  # the tests that pass unmutated, and their seconds
        for mutant in mutants:
            asked = self.select(trial.project, mutant.tests), self.narrowing(job, mutant.tests)
            try:
                if (key := repr(asked)) not in controls:
                    started = time.monotonic()
                    cases = trial.run(*asked, self.time_limit(math.inf, deadline))
                    passed = {case.id for case in cases if case.outcome == "passed"}
                    controls[key] = passed, time.monotonic() - started
                yield mutant, self._fate(trial, mutant, asked, *controls[key], deadline)
            except Error:
                if time.monotonic() < deadline:
                    raise
                return

    def budget(self, job: Job[P]) -> float:
        """Returns the seconds that the configuration allows for a project's mutants."""
        options = job.options
        return float(options.mutation_gate_seconds if job.moment == "gate" else options.mutation_seconds)

    def time_limit(self, seconds: float, deadline: float) -> float:
        """Returns how long to wait for tests that usually take `seconds`. Raises Error past the deadline."""
        if (left := deadline - time.monotonic()) <= 0:
            raise Error("the time for mutants is over")
        return min(HANG_FACTOR * seconds + HANG_SECONDS, left)

    @contextmanager
    def rewritten(self, trial: Trial[P], texts: Mapping[str, str]) -> Iterator[None]:
        """Gives some of the trial's files these texts, and puts them back afterwards."""
        root = trial.project.tree.root
        originals = {path: (root / path).read_bytes() for path in texts}
        try:
            for path, text in texts.items():
                (root / path).write_text(text, encoding="utf-8")
            yield
        finally:
            for path, content in originals.items():
                (root / path).write_bytes(content)

    def _fate(
        self,
        trial: Trial[P],
        mutant: Mutant,
        asked: tuple[Selection, Instrument],
        passing: Collection[str],
        seconds: float,
        deadline: float,
    ) -> Fate:
        limit = self.time_limit(seconds, deadline)
        with self.rewritten(trial, {mutant.path: mutant.applied_to(trial.project.tree.text(mutant.path))}):
            try:
                cases = trial.run(*asked, limit)
            except Error:
                if time.monotonic() >= deadline:
                    raise
                return Fate("caught" if passing else "void")  # it hung, or brought the runner down
        failed = [case for case in cases if case.outcome == "failed" and case.id in passing]
        if failed:
            return Fate("caught", failed[0])
        is_void = not passing or any(case.outcome in ("failed", "broken") for case in cases)
        return Fate("void" if is_void or not cases else "survived")
