"""What the commands that run the gate share: its flags, and the delivery of its report."""

import os
import re
import sys
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import get_args

from narness import reports
from narness.cli.parser import Parser
from narness.cli.progress import colourful, progress
from narness.gate import run
from narness.gate.config import MOMENTS
from narness.gate.report import Report, Result
from narness.gate.request import Request, Scope, Shard
from narness.model.config import Tier
from narness.reports import text
from narness.system import configuration, debug, files
from narness.system.errors import Error


def parser() -> Parser:
    parser = Parser(
        prog="narness check", description="Ask the gate's questions about what changed.", allow_abbrev=False
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="narrow the scope to these files and folders")
    moment = parser.add_mutually_exclusive_group().add_argument
    moment("--fast", dest="moment", action="store_const", const="edit", help="the same as --moment edit")
    moment("--moment", choices=MOMENTS, help="which checkpoints, in which form (default: gate)")
    add("--only", type=_names, action="extend", default=[], metavar="A,B", help="run just these checkpoints")
    add("--skip", type=_names, action="extend", default=[], metavar="A,B", help="leave these checkpoints out")
    add("--language", metavar="L", help="check only this language's projects")
    add("--tier", choices=get_args(Tier), help="run only this tier of the tests")
    scope = parser.add_mutually_exclusive_group().add_argument
    scope("--staged", action="store_true", help="judge the bytes in the index")
    scope("--base", metavar="REF", help="compare with the merge base of REF (default: with HEAD)")
    scope("--all", action="store_true", help="compare with nothing: every finding counts")
    add("--fix", action="store_true", help="format the files in scope first")
    add("--plan", action="store_true", help="say what would run, with which tool and why")
    add("--no-cache", action="store_true", help="reuse no earlier result")
    add("-v", "--verbose", action="store_true", help="show each command that runs, and each use of the cache")
    add("--shard", type=_shard, metavar="I/N", help="run the Ith of N parts, for `narness merge` to join")
    add("--accept-waivers", action="store_true", help="as a person, accept new waivers of protected rules")
    add_report_flags(parser)
    return parser


def add_report_flags(parser: Parser) -> None:
    add = parser.add_argument
    add("--strict", action="store_true", help="exit 1 if any code is unchecked")
    add("--format", choices=reports.FORMATS, default="text", help="a machine format goes to stdout")
    add("--json", type=Path, metavar="FILE", help="also write a JSON report")
    add("--junit", type=Path, metavar="FILE", help="also write a JUnit report")
    add("--sarif", type=Path, metavar="FILE", help="also write a SARIF report")
    add("--gitlab", type=Path, metavar="FILE", help="also write GitLab's Code Quality report")


def show_plan(request: Request, args: Namespace) -> int:
    from narness.reports import plan

    with run.prepare(request) as planned:
        print(plan.render(planned, as_json=args.format == "json"), end="")
    return 0


def request_from(args: Namespace) -> Request:
    if getattr(args, "verbose", False):  # as among the arguments of a hook or of the action
        debug.turn_on()
    if args.base == "":
        raise Error("--base is empty: give it a branch or a commit")
    if args.shard and args.fix:
        raise Error("--fix would leave the shards with different files: run it first, without --shard")
    paths = tuple(Path(os.path.abspath(path)) for path in args.paths)
    return Request(
        folder=_folder(paths),
        scope=Scope(
            paths, base=args.base, everything=args.all, subject="index" if args.staged else "work tree"
        ),
        moment=args.moment or "gate",
        only=tuple(args.only),
        skip=tuple(args.skip),
        language=args.language,
        tier=args.tier,
        shard=args.shard,
        fix=args.fix,
        # pre-commit holds the unstaged work as a patch, which would not apply to another index.
        restage="PRE_COMMIT" not in os.environ,
        cache=not args.no_cache,
        strict=args.strict,
        accept_waivers=args.accept_waivers or bool(configuration.switch("NARNESS_ACCEPT_WAIVERS")),
    )


def execute(request: Request, args: Namespace) -> Report:
    """Run the gate, and give the report in every form that was asked for."""
    if args.plan:
        raise Error("--plan checks nothing, which here would look like a pass: use `narness check --plan`")
    try:
        with progress(quiet=request.moment == "edit") as watch:
            report = run.check(request, watch)
    except Error as error:
        report = unchecked(error)
    return deliver(report, args)


def unchecked(error: Error) -> Report:
    return Report(None, (Result("narness", "full", None, ".", None, "error", str(error)),))


def deliver(report: Report, args: Namespace) -> Report:
    sys.stderr.write(text.render(report, colour=colourful()))
    if args.format != "text":
        sys.stdout.buffer.write(reports.render(args.format, report).encode())
    for name in ("json", "junit", "sarif", "gitlab"):
        if file := getattr(args, name):
            _save(file, reports.render(name, report))
    return report


def exit_code(report: Report) -> int:
    return 0 if report.verdict == "pass" else 1


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]


def _shard(text: str) -> Shard:
    numbers = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not (numbers and 1 <= int(numbers[1]) <= int(numbers[2])):
        raise ArgumentTypeError(f"{text!r} is no shard: write I/N with I from 1 to N, such as 2/4")
    return Shard(int(numbers[1]), int(numbers[2]))


def _folder(paths: tuple[Path, ...]) -> Path:
    """Paths in another repository take the call there."""
    common = Path(os.path.commonpath(paths)) if paths else Path.cwd()
    if common.is_relative_to(Path.cwd()):
        return Path.cwd()
    return next(folder for folder in (common, *common.parents) if folder.is_dir())


def _save(file: Path, content: str) -> None:
    with files.writing(file):
        if file.exists() and not file.is_file():  # such as /dev/stdout
            file.write_text(content)
        else:
            files.rewrite(file, content.encode())
