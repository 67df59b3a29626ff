"""`narness doctor`."""

import sys
from pathlib import Path

from narness.cli.parser import Parser
from narness.doctor import code, report
from narness.doctor.examination import examine


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness doctor",
        description="Check each checkpoint's tool, each [[require]] entry, and that each hook would fire.",
        epilog="Exit codes: 0 if there are at most warnings, 1 if there is a problem.",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text", help="json goes to stdout")
    options = parser.parse_args(argv)
    rows = code.rows(Path.cwd())
    found = [*examine(Path.cwd()), *code.examine(rows)]
    if options.format == "json":
        sys.stdout.write(report.as_json(found, rows))
    else:
        sys.stderr.write(report.as_text(found, rows))
    return 0 if report.healthy(found) else 1
