"""`narness warm`."""

import json
import os
from contextlib import closing, suppress
from typing import Any

from narness.cli.parser import Parser
from narness.system import places
from narness.system.display import printable
from narness.system.errors import Error
from narness.warm import wire
from narness.warm.client import SILENCE_SECONDS


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness warm", description="This work tree's background process, which hooks start."
    )
    parser.add_argument("action", choices=("status", "stop"))
    parser.add_argument("--format", choices=("text", "json"), default="text")
    args = parser.parse_args(argv)
    state = _ask(args.action)
    if args.format == "json":
        print(json.dumps({"version": 1, "running": bool(state) and args.action == "status", **state}))
    elif not state:
        print("not running")
    elif args.action == "stop":
        print(f"stopped: pid {state['pid']}")
    else:
        checkers = ", ".join(state["checkers"]) or "no checker"
        print(printable(f"running: pid {state['pid']}, {state['calls']} calls served, keeping {checkers}"))
    return 0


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
