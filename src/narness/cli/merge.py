"""`narness merge`: one verdict from the reports of `narness check --shard`."""

from pathlib import Path

from narness.cli import checking
from narness.cli.parser import Parser
from narness.reports.merge import merge


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness merge",
        description="Give one verdict for all the shards of a run. It fails unless each is there, once.",
        allow_abbrev=False,
    )
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT", help="a shard's JSON report")
    checking.add_report_flags(parser)
    args = parser.parse_intermixed_args(argv)
    return checking.exit_code(checking.deliver(merge(args.reports, strict=args.strict), args))
