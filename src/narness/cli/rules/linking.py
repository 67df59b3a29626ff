"""A clone's link to a workspace server."""

import getpass
import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from narness.cli import terminal
from narness.cli.parser import Actions, Said
from narness.cli.rules import looking
from narness.rules import receipts
from narness.workspace import linking, sync


def register(actions: Actions) -> None:
    parser = actions.add("link", link, "share rules through a workspace server")
    add = parser.add_argument
    add("url", metavar="URL")
    add("--token", help="default: NARNESS_TOKEN, or else stdin, which keep it out of your shell's history")
    add("--repository", metavar="NAME", help="default: from the remote `origin`")
    add("--report-misses", action="store_true", help="send the names of commands whose output has no filter")
    add("--allow-http", action="store_true", help="although the token then travels in the clear")
    _add_pin(parser)
    parser = actions.add("sync", exchange, "push proposals to the workspace, and pull its rules")
    parser.add_argument("--background", action="store_true", help=SUPPRESS)
    _add_pin(parser)
    actions.add("unlink", unlink, "stop using the workspace's rules and filters")


def link(args: Namespace) -> Said:
    token = args.token or os.environ.get("NARNESS_TOKEN")
    token = token or (getpass.getpass("Token: ") if terminal.is_attended() else sys.stdin.readline())
    options = {key: vars(args).get(key) for key in ("repository", "report_misses", "allow_http", "pin")}
    linking.connect(args.root, args.url, token.strip(), options)
    sync.run(args.root)
    return looking.status(args)


def exchange(args: Namespace) -> Said:
    if args.background:  # the person's notices wait for somebody to read them
        with suppress(BlockingIOError):
            sync.run(args.root, wait=False)
        return Said({}, [])
    sync.run(args.root, **({"pin": args.pin} if "pin" in args else {}))
    return looking.status(args)


def unlink(args: Namespace) -> Said:
    linking.disconnect(args.root)
    news = receipts.news(args.root)
    return Said({"notices": news}, ["unlinked: the workspace's rules no longer apply here", *news])


def _add_pin(parser: ArgumentParser) -> None:
    summary = "keep to the rules of this revision, as CI should; `latest` lets go"
    parser.add_argument("--revision", dest="pin", type=_revision, default=SUPPRESS, metavar="N", help=summary)


def _revision(text: str) -> int | None:
    if text != "latest" and not text.isdecimal():
        raise ArgumentTypeError(f"must be a number or `latest`, not `{text}`")
    return None if text == "latest" else int(text)
