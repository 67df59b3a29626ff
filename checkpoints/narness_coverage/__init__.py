"""coverage: is the code tested enough?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl
from narness_coverage.thresholds import CoverageOptions


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Do the tests run enough of the code?"
    return [Checkpoint("coverage", question, CoverageOptions, {"commit": "fast", "gate": "full"}, order=60)]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return checks_in(__name__, wanted("coverage"))
