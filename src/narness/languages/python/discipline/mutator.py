"""Mutants in Python. One process collects the tests, and forks for each mutant."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from narness.api import Error, Fate, Instrument, Job, Mutant, Mutator, TestCase, Trial
from narness.languages.python.discipline.operators import OPERATORS
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.test.request import INJECTED

PLUGIN = "narness_mutants"
FEW_FILES = 2  # most mutants are caught in the likeliest files, which spares collecting the rest
GRACE_SECONDS = 3


class PythonMutator(Mutator[PythonProject]):
    operators = OPERATORS

    def attempt(
        self, job: Job[PythonProject], trial: Trial[PythonProject], mutants: Sequence[Mutant], deadline: float
    ) -> Iterator[tuple[Mutant, Fate]]:
        likeliest = {
            path for each in mutants for path in list(dict.fromkeys(c.path for c in each.tests))[:FEW_FILES]
        }
        first = {each: [case for case in each.tests if case.path in likeliest] for each in mutants}
        rest = {}
        for mutant, fate in self._forked(job, trial, first, deadline):
            others = [case for case in mutant.tests if case.path not in likeliest]
            if others and fate.outcome != "caught":
                rest[mutant] = others, fate
            else:
                yield mutant, fate
        for mutant, fate in self._forked(
            job, trial, {each: tests for each, (tests, _) in rest.items()}, deadline
        ):
            yield mutant, rest[mutant][1] if fate.outcome == "void" else fate

    def _forked(
        self,
        job: Job[PythonProject],
        trial: Trial[PythonProject],
        tests: dict[Mutant, list[TestCase]],
        deadline: float,
    ) -> Iterator[tuple[Mutant, Fate]]:
        if not tests or (seconds := deadline - time.monotonic()) <= 0:
            return
        tree, mutants = trial.project.tree, list(tests)
        cases = list({case.id: case for each in tests.values() for case in each}.values())
        numbers = {case.id: number for number, case in enumerate(cases)}
        request, fates = job.temp / "mutants.json", job.temp / "fates"
        asked = {
            "fates": str(fates),
            "until": time.time() + seconds,
            "tests": [(str(tree.root / case.path), case.id) for case in cases],
            "mutants": [
                {
                    "file": str(tree.root / mutant.path),
                    "text": mutant.applied_to(tree.text(mutant.path)),
                    "line": mutant.line,
                    "changes_result": mutant.operator.changes_result or mutant.operator.changes_part,
                    "tests": [numbers[case.id] for case in tests[mutant]],
                }
                for mutant in mutants
            ],
        }
        request.write_text(json.dumps(asked))
        fates.write_text("")
        for module in (PLUGIN, "narness_forks", "narness_swap", "narness_results"):
            shutil.copy(INJECTED / f"{module}.py", job.temp)
        instrument = Instrument(
            ("-p", PLUGIN), {"NARNESS_MUTANTS": str(request), "PYTHONPATH": str(job.temp)}
        )
        originals = {tree.root / mutant.path: tree.read(mutant.path) for mutant in mutants}
        try:
            trial.run(self.select(trial.project, cases), instrument, seconds + GRACE_SECONDS)
        except Error:
            if time.monotonic() < deadline and not fates.read_text():
                raise
        finally:
            for file, content in originals.items():
                file.write_bytes(content)
        for mutant, line in zip(mutants, fates.read_text().splitlines(), strict=False):
            outcome, by, message = json.loads(line)
            yield mutant, Fate(outcome, None if by is None else replace(cases[by], message=message))
