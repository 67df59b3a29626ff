"""The built-in guard: the ways in which a person accepts a waiver of a protected rule."""

import re
from collections.abc import Sequence

from narness.system.shell import ShellCall, as_typed

ID = "accepts-waivers"
WHY = "is a person's decision, which an agent may not take for them"
FIX = "leave the waiver as it is and stop: the person is then told that it awaits their approval"

VARIABLE, LABEL = "NARNESS_ACCEPT_WAIVERS", "accept-waivers"


def attempted_by(calls: Sequence[ShellCall]) -> str | None:
    for call in calls:
        program, *arguments = as_typed(call)
        if call.environment.get(VARIABLE):
            return f"`{VARIABLE}`"
        if program.startswith("narness") and f"--{LABEL}" in arguments:
            return f"`--{LABEL}`"
        only_looks = not {"list", "--remove-label"}.isdisjoint(arguments)
        if program == "gh" and not only_looks and any(LABEL in re.split("[=,]", each) for each in arguments):
            return f"the label `{LABEL}`"
    return None
