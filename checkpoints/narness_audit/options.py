from dataclasses import dataclass

from narness.api import Options


@dataclass(frozen=True)
class AuditOptions(Options):
    """`[checkpoints.audit]`."""

    offline: bool = False
    osv_database: str | None = None
    rustsec_database: str | None = None
    pip_audit_url: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        # Online, osv-scanner would ignore the folder, and cargo-audit would write to it.
        if (self.osv_database or self.rustsec_database) and not self.offline:
            raise ValueError("`osv-database` and `rustsec-database` need `offline = true`")
        if self.pip_audit_url and not self.pip_audit_url.startswith(("http://", "https://")):
            raise ValueError("`pip-audit-url` must start with http:// or https://")
