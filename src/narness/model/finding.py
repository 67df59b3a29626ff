from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]

SYNTAX = "syntax"  # every tool's syntax errors go by this rule, so that a report shows each only once
MEND_SYNTAX = "mend the syntax here, or close the bracket or string that is open above it"
GATE_WEAKENED = "gate-weakened"  # only a waiver that the change itself adds can clear this rule
UNCHECKED = "unchecked"  # the rule by which a gap is waived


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
    silencer: str = ""
    """For a suppression, its text. The `silenced` checkpoints run without it, to show what it hides."""
    silenced: tuple[str, ...] = ()
    minor: bool = False
    """A warning that ordinary work draws. The notice at a stop leaves it to the reports."""
    advisory: bool = False
    """A warning that an agent hears once as it stops, and that the person's notice leaves out."""


def ways_out(fix: str, rule: str, comment: str | None = None, path: str = "") -> str:
    """The fix line of every block: `fix`, then the other honest ways out.

    The waiver is a comment in that syntax or, where no line is left to hold one, an entry for `path`.
    """
    entry = f'`[[allow]]` in narness.toml with rule = "{rule}", path = "{path}" and a reason'
    waiver = f"`{comment} narness: allow {rule} -- REASON`" if comment else entry
    return f"{fix}; or waive it, for a person to see, with {waiver}; or stop and say the task cannot be done"
