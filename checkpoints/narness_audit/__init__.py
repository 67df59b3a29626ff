"""audit: does a lock file pin a dependency with a known vulnerability?"""

from narness.api import Checkpoint, hookimpl
from narness_audit.options import AuditOptions
from narness_audit.vulnerabilities import Vulnerabilities


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Are the dependencies free of known vulnerabilities?"
    return [
        Checkpoint(
            "audit",
            question,
            AuditOptions,
            moments={"commit": "fast", "gate": "full"},
            order=80,
            engine=Vulnerabilities(),
        )
    ]
