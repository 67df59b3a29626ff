from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]

SYNTAX = "syntax"  # every tool's syntax errors go by this rule, so that a report shows each only once


@dataclass(frozen=True)
class Finding:
    """One problem: where it is, why it is one, and how to fix it."""

    path: str  # from the repository's root
    line: int
    rule: str
    why: str
    fix: str
    column: int = 1
    end_line: int | None = None
    severity: Severity = "error"
    about: Literal["code", "change", "test"] = "code"
    """`code` is excused if the base has it too, `test` only in an agent's hook, and `change` never."""
    identity: str | None = None
    """Tells it from others of its rule and file, where its message and the code at its line do not."""
    fatal: bool = False
    """The tool stopped here, so other findings may be hidden behind this one."""
