"""`narness session`."""

import os
import sys

from narness.agents import record, summary
from narness.cli.parser import Parser
from narness.system import places

FORMATS = {"text": summary.as_text, "json": summary.as_json, "markdown": summary.as_markdown}


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness session",
        description="Show what an agent was blocked on, what it mended, and what is left to review.",
    )
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="or its start (default: the last in this work tree)"
    )
    parser.add_argument("--format", choices=FORMATS, default="text")
    args = parser.parse_args(argv)
    found = record.find(places.project_root(os.getcwd()), args.id)
    sys.stdout.buffer.write(FORMATS[args.format](summary.of(found)).encode())
    return 0
