"""Asking a work tree's warm process how it is, or to stop."""

import os
from contextlib import closing, suppress
from typing import Any

from narness.system import places
from narness.system.display import printable
from narness.system.errors import Error
from narness.warm import wire
from narness.warm.client import SILENCE_SECONDS


def ask(action: str, folder: str) -> dict[str, Any]:
    """Its state, which is empty if none is running."""
    if not (root := places.work_tree(folder)):
        return {}
    try:
        with closing(wire.connect(wire.address(root))) as connection:
            connection.settimeout(2 * SILENCE_SECONDS)
            wire.send(connection, (action, None))
            state: dict[str, Any] = wire.receive(connection)
            with suppress(ConnectionError):
                connection.recv(1)  # after a stop, this returns when the process has gone
            return state
    except (FileNotFoundError, ConnectionError):
        return {}
    except OSError as error:
        raise Error(f"cannot reach the warm process: {error}") from None


def describe(state: dict[str, Any]) -> list[str]:
    checkers = ", ".join(state["checkers"]) or "no checker"
    lines = [f"running: pid {state['pid']}, {state['calls']} calls served, keeping {checkers}"]
    for each in state.get("cold", ()):  # a process of an earlier narness does not say
        project = os.path.relpath(each["project"], state["root"])
        where = "" if project == "." else f" in {project}"
        lines.append(printable(f"{each['checker']}{where} runs cold: {each['why']}"))
    return lines
