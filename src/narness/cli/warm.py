"""`narness warm`."""

import os
from contextlib import closing, suppress
from typing import Any

from narness.cli.parser import Parser, Said, add_format
from narness.system import places
from narness.system.errors import Error
from narness.warm import wire
from narness.warm.client import SILENCE_SECONDS


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness warm", description="This work tree's background process, which hooks start."
    )
    parser.add_argument("action", choices=("status", "stop"))
    add_format(parser)
    args = parser.parse_args(argv)
    state = _ask(args.action)
    data = {"running": bool(state) and args.action == "status", **state}
    return Said(data, [_line(args.action, state)]).deliver(args.format)


def _line(action: str, state: dict[str, Any]) -> str:
    if not state:
        return "not running"
    if action == "stop":
        return f"stopped: pid {state['pid']}"
    checkers = ", ".join(state["checkers"]) or "no checker"
    return f"running: pid {state['pid']}, {state['calls']} calls served, keeping {checkers}"


def _ask(action: str) -> dict[str, Any]:
    if not (root := places.work_tree(os.getcwd())):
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
