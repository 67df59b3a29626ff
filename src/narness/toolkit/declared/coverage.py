"""A declared command that measures coverage."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from narness.model import code
from narness.model.job import Job
from narness.model.outcomes import TestCase
from narness.model.project import Project
from narness.toolkit import reported
from narness.toolkit.commands import CommandCheck
from narness.toolkit.coverage import LineMeter, Measurement


class CoverageCommand(LineMeter[Project], CommandCheck):
    """A command that runs the tests and reports which lines they ran."""

    def counts(self, job: Job[Project], path: str) -> bool:
        return bool(
            self.taken(job, [path]) and code.language_of(job.tree, path)
        ) and not code.looks_like_test(path)

    def measured_tests(self, job: Job[Project]) -> Sequence[TestCase]:
        return ()

    def run_tests(self, job: Job[Project]) -> bool:
        return True  # `measure` does

    def measure(self, job: Job[Project]) -> Measurement:
        output, reports = self.call(job)
        hits: dict[str, Counter[int]] = defaultdict(Counter)
        for name, by_line in (each for report in reports for each in report.items()):
            hits[name].update(by_line)
        measurement = reported.measurement_of(job, dict(hits))
        if output.code or not measurement.files:
            raise output.failure("" if output.code else "reported on no file of the repository")
        suffixes = tuple({posixpath.splitext(path)[1] for path in measurement.files})
        changed = (path for path in job.files if self.counts(job, path) and path not in measurement.files)
        left_out = [path for path in changed if self.command.paths or path.endswith(suffixes)]
        job.pass_over(left_out, f"the report of {self.tool} leaves it out; have a test load it")
        return measurement

    def executable_lines(self, job: Job[Project], path: str) -> Collection[int]:
        return ()
