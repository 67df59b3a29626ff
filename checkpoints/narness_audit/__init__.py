"""audit: does a lock file pin a dependency with a known vulnerability?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl
from narness_audit.options import AuditOptions


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Are the dependencies free of known vulnerabilities?"
    return [Checkpoint("audit", question, AuditOptions, moments={"commit": "fast", "gate": "full"}, order=80)]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return checks_in(__name__, wanted("audit"))
