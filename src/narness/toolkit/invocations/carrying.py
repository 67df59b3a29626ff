"""What of a project's own command may be carried over to a run on a person's machine."""

import os
import re
from pathlib import Path

from narness.toolkit.invocations.script import Invocation

ADDRESS = re.compile(r"(?<!sqlite)://")
OF_THE_MACHINE = re.compile(r"PATH|HOME|SHELL|CI|TMPDIR|CC|CXX|(GITHUB|RUNNER|SCCACHE)_\w+|\w*COLOU?R\w*")
# With these, tests rewrite what they expect, or reach beyond the machine.
SIDE_EFFECT = re.compile(
    r"(^|_)(UPDATE|BLESS|OVERWRITE|RECORD|REGEN\w*|TRYBUILD|ACC|LIVE|E2E|INTEGRATION|HOST|PORT|DSN|ADDR)(_|$)"
)


def carried_variables(invocation: Invocation, root: Path) -> dict[str, str]:
    """Its variables for the tree at `root`, without those that the person set or that suit only CI."""
    if invocation.has_services:
        return {}
    return {
        name: value
        for name, value in invocation.variables_in(root).items()
        if name not in os.environ and not ADDRESS.search(value) and value != "overwrite"
        if not (OF_THE_MACHINE.fullmatch(name) or SIDE_EFFECT.search(name))
    }
