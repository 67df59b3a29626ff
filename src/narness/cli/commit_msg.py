"""`narness commit-msg`."""

import os
import sys
from pathlib import Path

from narness.brevity import commit_message
from narness.cli import terminal
from narness.cli.parser import Parser, Said, add_format
from narness.model.brevity import CommitMessages
from narness.system import configuration, files, places, process


def main(argv: list[str]) -> int:
    parser = Parser(prog="narness commit-msg", description="Check a message against Conventional Commits.")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--forbid-attribution", action="store_true", help="such as Co-authored-by")
    add_format(parser)
    args = parser.parse_args(argv)
    settings = configuration.settings(places.project_root(os.getcwd()), "commit-msg", CommitMessages)
    if args.forbid_attribution:
        settings = settings._replace(forbid_attribution=True)
    found = list(commit_message.faults(files.decode(files.read_bytes(args.file)), settings, _comment_mark()))
    failed = any(each.severity == "error" for each in found)
    if args.format == "json":
        data = {"verdict": "fail" if failed else "pass", "findings": [each._asdict() for each in found]}
        return Said(data, [], failed).deliver("json")
    for each in found:
        head = f"{args.file}:{each.line} commit-msg {each.rule}" + " (warning)" * (each.severity == "warning")
        terminal.show([head, f"  why: {each.why}", f"  fix: {each.fix}"], sys.stderr)
    if failed:
        terminal.show([f"failed: your message is still in {args.file}"], sys.stderr)
    return int(failed)


def _comment_mark() -> str | None:
    if os.environ.get("GIT_EDITOR") == ":":  # git's sign that no editor ran, as with -m
        return None
    asked = ["git", "config", "--get-regexp", r"^core\.comment(char|string)$"]
    mark = process.run(asked, Path.cwd(), ok=(0, 1)).stdout.split()[-1:]
    return mark[0] if mark not in ([], ["auto"]) else "#"
