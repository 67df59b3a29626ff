"""Choosing mutants, and saying what their fates show."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Generic

from narness.api import (
    Dialect,
    Error,
    Fate,
    Finding,
    Job,
    Kept,
    Mutant,
    P,
    Skip,
    Strictness,
    Test,
    TestCase,
    count,
    selection,
)
from narness_test_discipline.mutation import wording
from narness_test_discipline.mutation.fates import Fates
from narness_test_discipline.mutation.mutants import Function, changed_functions
from narness_test_discipline.reading.code import called_by, named
from narness_test_discipline.reading.written import defines, red, written_tests

MOST_SHOWN, MOST_SHOWN_AT_GATE = 5, 20
MOST_FOR_A_BLOCK = 100  # mutants of one function; with more, it only draws warnings
NO_VALUE = re.compile(r"\b(None|NoneType|undefined|null|nil)\b")


class Engine(Generic[P]):
    def __init__(self, check: object, job: Job[P], dialect: Dialect[P]) -> None:
        mutator = dialect.mutator()
        assert mutator
        self._check = check
        self._job = job
        self._dialect = dialect
        self._mutator = mutator
        self._written = written_tests(job, dialect.reader)
        self._reached: set[tuple[str, int]] = set()

    def findings(self) -> list[Finding]:
        job = self._job
        changed = changed_functions(job, self._dialect, self._mutator.operators)
        functions = self._with_tests(changed)
        errors = {each: found for each in changed if (found := self._mocked(each))}
        with ExitStack() as held:
            fates = Fates(job, self._mutator, job.kept(self._check) or Kept(), held)
            try:
                chosen = self._try(functions, fates)
            except Error as error:
                raise Skip(f"the mutants could not be tried: {error}") from None
        for function in functions:
            if set(function.mutants) <= fates.of.keys() and (evidence := self._evidence(function, fates)):
                tests = self._inexact_tests(function)
                errors[function] = wording.proves_nothing(function, tests, evidence, self._dialect)
        survivors = [
            mutant for function, mutant in chosen if function not in errors and fates.survived(mutant)
        ]
        most = MOST_SHOWN_AT_GATE if job.moment == "gate" else MOST_SHOWN
        self._sum_up([mutant for _, mutant in chosen], fates, len(survivors) - most)
        return [*errors.values(), *map(wording.survived, survivors[:most])]

    def _with_tests(self, functions: Sequence[Function]) -> list[Function]:
        """Returns the functions with only the mutants that a test runs, each with its tests."""
        job = self._job
        try:
            cases = job.suite() if selection(replace(job, form="fast")) else ()
        except Error:
            raise Skip("the tests could not be run") from None
        passed = [case for case in cases if case.outcome == "passed"]
        failed = red(cases)
        unloaded = {case.path for case in failed if case.outcome == "broken"}
        if (failed and not passed) or any(
            test.path in unloaded or any(defines(test, case) for case in failed) for test in self._written
        ):
            raise Skip("pointless while the change's own tests fail")
        lines: dict[str, set[int]] = {}
        for mutant in (mutant for function in functions for mutant in function.mutants):
            lines.setdefault(mutant.path, set()).add(mutant.line)
        reach = self._mutator.reach(job, passed, lines) if passed else {}
        failing = {
            (path, line) for case in failed for path, ran in (case.lines or {}).items() for line in ran
        }
        self._reached = {*reach, *failing}
        for case in passed[:1]:
            self._reached.update(
                (path, line) for path, ran in (case.early_lines or {}).items() for line in ran
            )
        if not (reach or any(map(self._mocked, functions))):
            raise Skip(
                "each changed line is run by a failing test, or by none"
                if failed
                else "no test was seen to run a changed line, other than by importing it"
            )
        edited = {test.path for test in self._written}

        def tests(mutant: Mutant) -> list[TestCase]:
            found = () if (mutant.path, mutant.line) in failing else reach.get((mutant.path, mutant.line), ())
            name = mutant.function.lower().replace("_", "")
            return sorted(
                found,
                key=lambda case: (
                    mutant.line not in (case.lines or {}).get(mutant.path, ()),
                    case.path not in edited,
                    name not in case.id.lower().replace("_", ""),
                ),
            )

        return [
            replace(
                each,
                mutants=[replace(mutant, tests=found) for mutant in each.mutants if (found := tests(mutant))],
            )
            for each in functions
        ]

    def _try(self, functions: Sequence[Function], fates: Fates[P]) -> list[tuple[Function, Mutant]]:
        """Tries one mutant for each line, taking the functions in turn, and returns those.

        A function whose tests may prove nothing then has all its mutants tried.
        """
        by_function = [[(each, mutant) for mutant in _one_per_line(each.mutants, ())] for each in functions]
        chosen = list(filter(None, chain.from_iterable(zip_longest(*by_function))))
        suspects = [
            each for each in functions if self._inexact_tests(each) and len(each.mutants) <= MOST_FOR_A_BLOCK
        ]
        results = [
            (each, mutant) for each in suspects for mutant in each.mutants if mutant.operator.changes_result
        ]
        # One result that a test notices clears a function, so each starts with one.
        fates.settle([*{each: (each, mutant) for each, mutant in reversed(results)}.values(), *chosen])
        fates.settle([pair for pair in results if not self._is_proven(pair[0], fates)])
        unproven = [each for each in suspects if not self._is_proven(each, fates)]
        doubtful = [each for each in unproven if self._asks_little(each) or self._evidence(each, fates)]
        fates.settle([(each, mutant) for each in doubtful for mutant in each.mutants])
        void = [mutant for mutant, fate in fates.of.items() if fate.outcome == "void"]
        usable = {(each, mutant) for each in functions for mutant in _one_per_line(each.mutants, void)}
        substitutes = sorted(usable.difference(chosen), key=lambda pair: (pair[1].path, pair[1].line))
        fates.settle(substitutes)
        return [*chosen, *substitutes]

    def _inexact_tests(self, function: Function) -> list[Test]:
        """Returns the new tests that call a new function with a result, if none has an exact assertion.

        A test with an exact assertion may call the function only on its way to something else.
        """
        if not (function.is_new and function.computes):
            return []
        ran = {case.id: case for mutant in function.mutants for case in mutant.tests}.values()
        naming = (test for test in self._written if function.name in test.names and not test.disabled)
        tests = [test for test in naming if any(defines(test, case) for case in ran)]
        return tests if _strictest(tests) < Strictness.EXACT else []

    def _evidence(self, function: Function, fates: Fates[P]) -> Mutant | None:
        """Finds a survivor that the tests should have caught: a changed result, or any if they ask little."""
        if not self._inexact_tests(function) or self._is_proven(function, fates):
            return None
        survivors = list(filter(fates.survived, function.mutants))
        results = [each for each in survivors if each.operator.changes_result]
        return next(iter(results or (survivors if self._asks_little(function) else ())), None)

    def _asks_little(self, function: Function) -> bool:
        """Whether its tests have only loose assertions, though it has a result that can be changed."""
        has_value = any(each.operator.changes_result for each in function.mutants)
        return has_value and _strictest(self._inexact_tests(function)) <= Strictness.LOOSE

    def _is_proven(self, function: Function, fates: Fates[P]) -> bool:
        """Whether an assertion caught one of its mutants. A crash, a hang or a missing value is no proof."""
        for mutant in function.mutants:
            fate = fates.of.get(mutant, Fate("void"))
            if self._mutator.shows_a_check(mutant, fate):
                return True
            case = fate.by
            if case and self._dialect.is_assertion(case.message):
                checks = [each for test in self._written if defines(test, case) for each in test.checks]
                is_loose = checks and all(each.strictness == Strictness.LOOSE for each in checks)
                if mutant.operator.changes_result or not (is_loose and NO_VALUE.search(case.message)):
                    return True
        return False

    def _mocked(self, function: Function) -> Finding | None:
        """Reports a new function that no test runs, because the new test that calls it has mocked it."""
        is_run = any((mutant.path, mutant.line) in self._reached for mutant in function.mutants)
        if is_run or not (function.is_new and function.computes):
            return None
        mock = named(self._mutator.operators.mocks, function.name)
        for test in self._written:
            if function.name in called_by(test) and re.search(mock, self._job.tree.text(test.path)):
                return wording.mocked(function, test, self._dialect)
        return None

    def _sum_up(self, chosen: Sequence[Mutant], fates: Fates[P], unshown: int) -> None:
        outcomes = [fates.of[mutant].outcome for mutant in chosen if mutant in fates.of]
        caught, notes = outcomes.count("caught"), self._job.notes
        notes.append(f"the tests caught {caught:,} of {count(caught + outcomes.count('survived'), 'mutant')}")
        if unshown > 0:
            notes.append(f"{unshown:,} more survived than are shown")
        if left := len(chosen) - len(outcomes):
            notes.append(
                f"{count(left, 'mutant')} left untried when the {fates.seconds:g} s for them ran out"
            )


def _strictest(tests: Sequence[Test]) -> Strictness:
    return max((each.strictness for test in tests for each in test.checks), default=Strictness.VACUOUS)


def _one_per_line(mutants: Sequence[Mutant], void: Collection[Mutant]) -> Iterator[Mutant]:
    first = {each.line: each for each in reversed(mutants) if each.operator.warns and each not in void}
    return (first[line] for line in sorted(first))
