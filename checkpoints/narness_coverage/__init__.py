"""coverage: is the code tested enough?"""

from narness.api import Checkpoint, hookimpl
from narness_coverage.thresholds import CoverageOptions, Thresholds


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Do the tests run enough of the code?"
    return [
        Checkpoint(
            "coverage",
            question,
            CoverageOptions,
            {"commit": "fast", "gate": "full"},
            order=60,
            engine=Thresholds(),
        )
    ]
