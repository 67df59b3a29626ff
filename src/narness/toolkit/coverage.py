"""What a coverage tool tells the coverage checkpoint."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from narness.model.check import EngineCheck, P
from narness.model.job import Job
from narness.model.suite import Meter, selection
from narness.system.errors import Error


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

    def run_tests(self, job: Job[P]) -> bool:
        """Run those that the form calls for, and say whether there were any."""
        cases = job.suite() if selection(job) else ()
        if broken := [case.id for case in cases if case.outcome == "broken"]:
            raise Error(f"{broken[0]} cannot be loaded, so the suite did not run whole")
        return bool(cases)
