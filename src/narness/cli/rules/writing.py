"""`narness rules export`."""

from argparse import Namespace

from narness.cli import terminal
from narness.cli.parser import Actions, Said, names
from narness.model.config import Rules
from narness.rules import export
from narness.rules.export.targets import TARGETS
from narness.system import configuration


def register(actions: Actions) -> None:
    parser = actions.add("export", write, "write the rules and the skills into other agents' files")
    parser.add_argument(
        "--to", type=names, action="extend", metavar="A,B", help=f"among {', '.join(TARGETS)}"
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a file is out of date"
    )


def write(args: Namespace) -> Said:
    wanted = args.to or configuration.settings(str(args.root), "rules", Rules).export
    changes, notes = export.changes(args.root, export.chosen(args.root, wanted))
    terminal.warn(notes)
    if args.check:
        lines = [f"{path} is out of date" for path in changes] + ["fix: narness rules export"] * bool(changes)
    else:
        export.apply(args.root, changes)
        lines = [f"{'removed' if content is None else 'wrote'} {path}" for path, content in changes.items()]
    return Said(
        {"changed": list(changes), "notes": notes}, lines or ["up to date"], args.check and bool(changes)
    )
