"""How pre-commit or prek was started.

Neither tells a hook. They offer only a list of files, which leaves out deletions, comes in several
calls when it is long, and looks the same for a commit as for `--all-files`. So their command line is read.
"""

import argparse
import os
import re
from dataclasses import dataclass
from pathlib import Path

import psutil

from narness.cli.parser import Parser
from narness.system.errors import Error

PROGRAM = re.compile(r"(-m)?(pre[-_]commit|prek)([-.].*)?")


@dataclass(frozen=True)
class Runner:
    root: Path  # of the repository
    is_prek: bool
    config: Path | None  # if one was named
    paths: tuple[Path, ...]
    all_files: bool

    @classmethod
    def find(cls, root: Path) -> "Runner":
        program, *arguments = _command()
        args, _ = _parser().parse_known_args(arguments)
        # Both move to the root before they start a hook, and leave PWD as the person's shell set it.
        shell = Path(os.environ.get("PWD", root), args.cd).resolve()
        start = shell if shell.is_relative_to(root) else root

        def located(name: str) -> Path:
            return start / name if os.path.lexists(start / name) else root / name

        paths = tuple(map(located, [*args.files, *args.directory]))
        return cls(
            root,
            is_prek="prek" in os.path.basename(program),
            config=located(args.config) if args.config else None,
            paths=tuple(filter(os.path.lexists, paths)) or paths,  # the runner passes over missing files
            all_files=args.all_files or bool(args.other_selection),
        )


def _parser() -> argparse.ArgumentParser:
    parser = Parser(prog="pre-commit", add_help=False)
    parser.add_argument("-a", "--all-files", action="store_true")
    parser.add_argument("--files", "--file", nargs="*", action="extend", default=[])
    parser.add_argument("-c", "--config")
    parser.add_argument("-v", "-q", action="store_true")  # so that "-va" parses
    # prek's own
    parser.add_argument("-C", "--cd", default=".")
    parser.add_argument("-d", "--directory", action="append", default=[])
    parser.add_argument("--glob", "--files0-from", dest="other_selection")
    return parser


def _command() -> list[str]:
    """The runner's name and arguments, from the nearest ancestor that is one."""
    try:
        for ancestor in psutil.Process().parents():
            words = ancestor.cmdline()
            # Up to three words come first, as in `python -I -m pre_commit`.
            for index, word in enumerate(words[:4]):
                if PROGRAM.fullmatch(os.path.basename(word)):
                    return words[index:]
    except psutil.Error as error:
        raise Error(f"cannot read how pre-commit was started: {error}") from None
    raise Error("`narness pre-commit` runs under pre-commit or prek; elsewhere use `narness check --staged`")
