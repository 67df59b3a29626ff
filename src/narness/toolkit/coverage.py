"""What a coverage tool tells the coverage checkpoint."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from narness.model.check import EngineCheck, P
from narness.model.job import Job
from narness.model.outcomes import TestCase
from narness.model.suite import Meter, selection
from narness.system.errors import Error, Skip

# A statement that says that it is never meant to run, as most languages write it.
NEVER_RUN = re.compile(
    r"\s*((default|else)\s*:\s*)?"
    r"((raise|throw|panic)\b.*(unreachable|not[ _]?(implemented|reached)|unimplemented)"
    r"|(return )?assert_?(never|unreachable)\()",
    re.I,
)


@dataclass(frozen=True)
class Lines:
    covered: Collection[int]
    missed: Collection[int]


@dataclass(frozen=True)
class Measurement:
    files: Mapping[str, Lines]
    total: float  # percent, as the tool counts it
    own_threshold: float | None = None  # the project's, from the tool's settings

    @classmethod
    def of(cls, files: Mapping[str, Lines]) -> "Measurement":
        """With the share of all their lines as the total."""
        covered = sum(len(lines.covered) for lines in files.values())
        counted = covered + sum(len(lines.missed) for lines in files.values())
        return cls(files, 100 * covered / counted if counted else 100)


class LineMeter(EngineCheck[P], Meter[P]):
    """A coverage tool that tells which lines ran. The checkpoint holds them to its thresholds."""

    def measure(self, job: Job[P]) -> Measurement:
        """Read what the instrumented suite recorded."""
        raise NotImplementedError

    def executable_lines(self, job: Job[P], path: str) -> Collection[int]:
        """For a file that is missing from the measurement."""
        raise NotImplementedError

    def counts(self, job: Job[P], path: str) -> bool:
        """Whether a file's lines need tests."""
        return job.project.needs_tests(path)

    def exempt_lines(self, job: Job[P], path: str) -> Collection[int]:
        """The lines that owe no test, because they are not meant to run."""
        return {n for n, line in enumerate(job.tree.text(path).split("\n"), 1) if NEVER_RUN.match(line)}

    def measured_tests(self, job: Job[P]) -> Sequence[TestCase]:
        """The tests that were measured, if narness ran them itself."""
        return job.suite()

    def run_tests(self, job: Job[P]) -> bool:
        """Run those that the form calls for. False if the project has tests and none can reach the change.

        Raise Skip if no test ran for any other reason.
        """
        project = job.project
        if not selection(job):
            tests = list(filter(project.is_test, project.sources))
            if not (tests and project.affected_tests(tests, None)):
                raise Skip("no tests")
            return False
        cases = job.suite()
        if broken := [case.id for case in cases if case.outcome == "broken"]:
            raise Error(f"{broken[0]} cannot be loaded, so the suite did not run whole")
        if all(case.outcome == "skipped" for case in cases):
            raise Skip(f"no test ran: {len(cases):,} skipped" if cases else "no tests")
        return True
