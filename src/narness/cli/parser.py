import argparse
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

from narness.cli import terminal
from narness.system.errors import Error


class Parser(argparse.ArgumentParser):
    """Bad usage exits 1: to an agent's host, argparse's 2 would mean "block"."""

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(1, f"{self.prog}: {message}\n")

    def _get_option_tuples(self, option_string: str) -> Any:
        """An abbreviation means the first option that it fits, so one that is added later breaks no call."""
        return super()._get_option_tuples(option_string)[:1]


class Said(NamedTuple):
    """What a command has to say, to a program and to a person."""

    data: dict[str, Any]
    lines: Sequence[str]
    failed: bool = False

    def deliver(self, format: str) -> int:
        if format == "json":
            print(json.dumps({"version": 1, **self.data}))
        else:
            terminal.show(self.lines)
        return int(self.failed)


class Actions:
    """A command with actions of its own, each of which takes `--format`."""

    def __init__(self, command: str, description: str) -> None:
        self._parser = Parser(prog=command, description=description)
        self._actions = self._parser.add_subparsers(metavar="ACTION", required=True)

    def add(self, name: str, act: Callable[[argparse.Namespace], Said], summary: str) -> Parser:
        # With abbreviations, a guard could not tell which options a command line has.
        parser = self._actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        parser.set_defaults(act=act)
        add_format(parser)
        return parser

    def run(self, argv: list[str], **context: object) -> int:
        args = self._parser.parse_args(argv, argparse.Namespace(**context))
        said: Said = args.act(args)
        return said.deliver(args.format)


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


@contextmanager
def extra(name: str) -> Iterator[None]:
    """For work that imports the packages of one of narness's extras."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Error(
            f"this needs {error.name}: install narness with its extra, as `narness[{name}]`"
        ) from None


def names(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not `{text}`")
    return int(text)
