"""`narness warm`."""

import os
from typing import Any

from narness.cli.parser import Parser, Said, add_format
from narness.warm import control


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness warm", description="This work tree's background process, which hooks start."
    )
    parser.add_argument("action", choices=("status", "stop"), help="describe the process, or end it")
    add_format(parser)
    args = parser.parse_args(argv)
    state = control.ask(args.action, os.getcwd())
    data = {"running": bool(state) and args.action == "status", **state}
    return Said(data, _lines(args.action, state)).deliver(args.format)


def _lines(action: str, state: dict[str, Any]) -> list[str]:
    if not state:
        return ["not running"]
    return [f"stopped: pid {state['pid']}"] if action == "stop" else control.describe(state)
