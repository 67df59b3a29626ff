"""`[trim]`, as the environment amends it."""

import os
from typing import Any

from narness.brevity.trim import switches
from narness.model.trim import Trim
from narness.system import configuration
from narness.system.errors import Error

SIZES = ("threshold", "head", "tail", "ceiling")


def load(root: str) -> Trim:
    given: dict[str, Any] = {}
    for key in SIZES:
        variable = f"{switches.SWITCH}_{key.upper()}"
        if value := os.environ.get(variable, "").strip():
            if not value.isdecimal():
                raise Error(f"{variable} must be a whole number, not `{value}`")
            given[key] = int(value)
    sizes = configuration.settings(root, "trim", Trim)._replace(**given)
    try:
        sizes.__post_init__()
    except ValueError as error:
        raise Error(f"with the {switches.SWITCH}_ variables, {error}") from None
    return sizes
