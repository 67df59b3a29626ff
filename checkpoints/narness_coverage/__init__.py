"""coverage: is the code tested enough?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_coverage.go import GoCover
from narness_coverage.python import CoveragePy
from narness_coverage.rust import LlvmCov
from narness_coverage.thresholds import CoverageOptions
from narness_coverage.typescript import Istanbul


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Do the tests run enough of the code?"
    return [Checkpoint("coverage", question, CoverageOptions, {"commit": "fast", "gate": "full"}, order=60)]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [CoveragePy(), LlvmCov(), GoCover(), Istanbul()]
