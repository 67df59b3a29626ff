"""audit: does a lock file pin a dependency with a known vulnerability?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_audit.options import AuditOptions
from narness_audit.osv import OsvScanner
from narness_audit.python import PYTHON, PipAudit
from narness_audit.rust import RUST, CargoAudit


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Are the dependencies free of known vulnerabilities?"
    return [Checkpoint("audit", question, AuditOptions, moments={"commit": "fast", "gate": "full"}, order=80)]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [OsvScanner(PYTHON), PipAudit(PYTHON), OsvScanner(RUST), CargoAudit(RUST)]
