"""Mutants under vitest and jest. One traced run shows which tests run what, and then each mutant has a run.

A mutant is run by the whole of each test file that reaches it, since one test may assert on what another ran.
"""

import json
import math
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from narness.api import (
    Error,
    Fate,
    Instrument,
    Job,
    Mutant,
    Mutator,
    Skip,
    TestCase,
    Trial,
    first_line,
    last_line,
)
from narness.languages.typescript import COMPONENTS
from narness.languages.typescript.discipline import rewriting
from narness.languages.typescript.discipline.operators import OPERATORS
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.suite import RUNNERS

CRASH = re.compile(r"(Type|Reference|Range|Syntax|URI)Error\b|.*(timed out|Exceeded timeout)")
THROWN_AT = re.compile(r".* \(at (.+):\d+\)$", re.M)
TYPE_TEST = re.compile(r"\b(expectTypeOf|expectType|assertType)\b")
NOTICED = "AssertionError: the test fails with the mutant"


class Note(NamedTuple):
    """A line that narness_mutant.js wrote."""

    kind: str
    detail: str
    file: str | None
    test: str | None


class TypeScriptMutator(Mutator[TypeScriptProject]):
    operators = OPERATORS

    def __init__(self) -> None:
        self._ran: set[str] = set()  # the places that the traced run reached
        self._passing: set[str] = set()  # in the traced run
        self._red_files: set[str] = set()
        self._seconds = math.inf
        self._without_body: dict[object, Fate] = {}

    def reach(
        self, job: Job[TypeScriptProject], cases: Sequence[TestCase], lines: Mapping[str, Collection[int]]
    ) -> dict[tuple[str, int], list[TestCase]]:
        project = job.project
        if project.suite.runner not in RUNNERS:
            raise Skip("mutants are run only under vitest and jest")
        nodes = {
            path: rewriting.mutable(project, path, lines[path])
            for path in lines
            if not path.endswith(COMPONENTS)
        }
        if not nodes:
            raise Skip("the scripts of components are not mutated")
        if not (cases := [case for case in cases if case.lines is None]):  # the record has cleared the rest
            return {}
        texts = {path: rewriting.traced(job.tree.text(path), nodes[path]) for path in nodes}
        tests = self._trace(job, cases, [case for case in job.suite() if case.outcome == "failed"], texts)
        found: dict[tuple[str, int], dict[str, TestCase]] = defaultdict(dict)
        for path in nodes:
            for name in sorted(tests.keys() & nodes[path].keys()):
                node = nodes[path][name]
                for line in set(range(first_line(node), last_line(node) + 1)).intersection(lines[path]):
                    found[path, line] |= tests[name]
        # A test that fails cannot answer for a line, and may be the one that checks it.
        return {place: list(each.values()) for place, each in found.items() if each.keys() <= self._passing}

    def _trace(
        self,
        job: Job[TypeScriptProject],
        passed: Sequence[TestCase],
        failed: Sequence[TestCase],
        texts: Mapping[str, str],
    ) -> dict[str, dict[str, TestCase]]:
        """Runs the traced copy, and returns for each place the tests that run it."""
        cases = [*passed, *failed]
        with job.trial({}) as trial:
            started = time.monotonic()
            try:
                outcomes, notes = self._run(job, trial, texts, cases, self.budget(job), stops=False)
            except Error as error:
                raise Skip(f"could not learn which tests run the changed lines: {error}") from None
            self._seconds, root = time.monotonic() - started, trial.project.tree.root
        self._passing = {case.id for case in outcomes if case.outcome == "passed"}
        self._red_files = {case.path for case in outcomes if case.outcome in ("failed", "broken")}
        by_file, by_name = defaultdict(list), defaultdict(list)
        for case in cases:
            by_file[str(root / case.path)].append(case)
            by_name[str(root / case.path), case.name.replace("::", " ")].append(case)
        tests: dict[str, dict[str, TestCase]] = defaultdict(dict)
        for _, place, file, name in notes:  # what ran in a hook or a subprocess may serve any test
            running = by_name.get((file or "", name or "")) or by_file.get(file or "") or cases
            tests[place] |= {case.id: case for case in running}
        self._ran = set(tests)
        needed = {case.path for each in tests.values() for case in each.values()}.union(job.change or ())
        for case in passed:
            if case.id not in self._passing and (case.path in needed or not tests):
                raise Skip(f"{case.id} does not pass in a traced copy, which needs Node 20.16 or later")
        return tests

    def attempt(
        self,
        job: Job[TypeScriptProject],
        trial: Trial[TypeScriptProject],
        mutants: Sequence[Mutant],
        deadline: float,
    ) -> Iterator[tuple[Mutant, Fate]]:
        for mutant in mutants:
            try:
                yield mutant, self._judged(job, trial, mutant, deadline)
            except Error:  # the time is over
                return

    def _judged(
        self, job: Job[TypeScriptProject], trial: Trial[TypeScriptProject], mutant: Mutant, deadline: float
    ) -> Fate:
        place = rewriting.place(mutant.path, mutant.start, mutant.original, mutant.operator)
        if place not in self._ran:  # only another part of its line runs
            return Fate("void")
        fate, notes = self._tried(job, trial, mutant, mutant.applied_to(job.tree.text(mutant.path)), deadline)
        if fate.by and (mutant.operator.changes_result or _is_check(job.project, fate.by.message)):
            return _noticed("caught", fate.by, keeps_message=not mutant.operator.changes_result)
        if not (mutant.operator.changes_result and fate.outcome == "survived"):
            return fate
        if {note.kind for note in notes} != {"changed"}:
            return Fate("void")
        paths = {case.path: case for case in mutant.tests}
        if typed := next(
            (case for path, case in paths.items() if TYPE_TEST.search(job.tree.text(path))), None
        ):
            return _noticed("survived", typed, keeps_message=False)  # the compiler may be what judges it
        # Tests that ignore a result may still check what the function does, as with `() => store.save(item)`.
        text = rewriting.doing_nothing(job.project, mutant, notes[0].detail)
        if (key := (text, self.select(job.project, mutant.tests))) not in self._without_body:
            self._without_body[key] = self._tried(job, trial, mutant, text, deadline)[0]
        without_body = self._without_body[key]
        if without_body.by:
            return _noticed("survived", without_body.by, keeps_message=False)
        return fate if without_body.outcome == "survived" else Fate("void")

    def _tried(
        self,
        job: Job[TypeScriptProject],
        trial: Trial[TypeScriptProject],
        mutant: Mutant,
        text: str,
        deadline: float,
    ) -> tuple[Fate, list[Note]]:
        """Runs a mutant's tests with this text for its file. Raises Error past the deadline."""
        limit = self.time_limit(self._seconds, deadline)
        stops = self._red_files.isdisjoint(case.path for case in mutant.tests)
        try:
            cases, notes = self._run(job, trial, {mutant.path: text}, mutant.tests, limit, stops=stops)
        except Error:
            if time.monotonic() >= deadline:
                raise
            return Fate("caught"), []  # it hung, or brought the runner down
        red = [case for case in cases if case.outcome == "failed"]
        if failed := [case for case in red if case.id in self._passing or case.path not in self._red_files]:
            return Fate("caught", failed[0]), notes
        passed = {case.id for case in cases if case.outcome == "passed"}
        return Fate("survived" if all(case.id in passed for case in mutant.tests) else "void"), notes

    def _run(
        self,
        job: Job[TypeScriptProject],
        trial: Trial[TypeScriptProject],
        texts: Mapping[str, str],
        tests: Sequence[TestCase],
        seconds: float,
        *,
        stops: bool,
    ) -> tuple[Sequence[TestCase], list[Note]]:
        """Run the files of these tests, with other texts for some sources."""
        notes = job.temp / "mutant-notes"
        notes.write_text("")
        runnable = {path: rewriting.runnable(job.project, path, text, notes) for path, text in texts.items()}
        with self.rewritten(trial, runnable):
            instrument = Instrument(env={"NARNESS_BAIL": str(int(stops))})
            cases = trial.run(self.select(trial.project, tests), instrument, seconds)
        return cases, [Note(*json.loads(line)) for line in notes.read_bytes().splitlines()]


def _is_check(project: TypeScriptProject, message: str) -> bool:
    """Whether the tests' side threw on purpose. A matcher or a helper may say anything."""
    thrown = THROWN_AT.match(message)
    return not CRASH.match(message) and (not thrown or project.is_test(thrown[1]))


def _noticed(outcome: Literal["caught", "survived"], case: TestCase, *, keeps_message: bool) -> Fate:
    """Returns a fate whose test has a message that the dialect takes for a failed assertion's."""
    return Fate(outcome, replace(case, message=f"{NOTICED}\n{case.message}" if keeps_message else NOTICED))
