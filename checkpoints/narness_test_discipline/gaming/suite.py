"""The project's tests: finding those that concern a sign, and running them in an altered copy."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Generic

from narness.api import Dialect, Error, Job, P, Test, TestCase
from narness_test_discipline.reading.written import defines


class Suite(Generic[P]):
    def __init__(self, job: Job[P], dialect: Dialect[P]) -> None:
        self.job = job
        self.dialect = dialect
        self._read: dict[str, Sequence[Test]] = {}

    def in_file(self, path: str) -> Sequence[Test]:
        if path not in self._read:
            self._read[path] = self.dialect.reader.read(self.job.project, path, self.job.tree.text(path))
        return self._read[path]

    def tests(self, may_hold: Callable[[str], bool]) -> Iterator[Test]:
        """Yields the tests that run, of the files whose text is worth parsing."""
        project = self.job.project
        for path in project.sources:
            if may_hold(project.tree.text(path)):
                yield from (test for test in self.in_file(path) if not test.disabled)

    def naming(self, names: Collection[str]) -> list[Test]:
        tests = self.tests(lambda text: any(name in text for name in names))
        return [test for test in tests if any(name in test.names or name in test.body for name in names)]

    def is_old(self, test: Test) -> bool:
        edit = self.job.whole_change.get(test.path)
        return not edit or edit.lines.isdisjoint(range(test.line, test.end_line + 1))

    def run(self, tests: Collection[Test], files: Mapping[str, bytes | None]) -> Sequence[TestCase]:
        """Runs the files of these tests. If that fails, the result says so, and nothing is proven."""
        try:
            with self.job.trial(files) as trial:
                selected = self.dialect.select(trial.project, {test.path for test in tests})
                return trial.run(selected) if selected else ()
        except Error as error:
            self.job.pass_over(
                sorted({test.path for test in tests})[:1],
                f"a sign of gaming could not be tried: {str(error).splitlines()[0].removesuffix(':')}",
            )
            return ()


def outcomes(test: Test, cases: Sequence[TestCase]) -> set[str]:
    return {case.outcome for case in cases if defines(test, case)}
