"""`narness init`."""

from argparse import Namespace
from pathlib import Path

from narness.agents import hosts
from narness.cli import terminal
from narness.cli.parser import Parser, names
from narness.setup import plan, receipt
from narness.setup.changes import Fetch
from narness.setup.plan import Plan
from narness.system import schema
from narness.system.errors import Error
from narness.system.git import Repository


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    for name in args.agent or ():
        schema.expect_known(name, hosts.AGENTS, "agent")
    repository = Repository.find(Path.cwd())
    root = repository.root if repository else Path.cwd()
    if args.uninstall:
        planned = plan.uninstall(root, repository, args.agent)
    else:
        planned = plan.install(root, repository, args.agent, git=args.git_hooks, ci=args.workflow)

    if planned.detected:
        _say(f"Found: {', '.join(planned.detected)}.\n")
    if planned.overview:
        _say("\n".join(planned.overview) + "\n")
    for change in planned.changes:
        _say(f"{change.show(root)}\n")
    for note in planned.notes:
        _say(f"note: {note}")
    terminal.warn(f"left alone: {problem}" for problem in planned.problems)
    return 0 if _carry_out(planned, root, args) and not planned.problems else 1


def _parser() -> Parser:
    parser = Parser(
        prog="narness init",
        description="Set up the configuration, the agents' hooks, git's hooks and a workflow.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    agents = f"among {', '.join(hosts.AGENTS)} (default: those detected)"
    add("--agent", type=names, action="extend", metavar="A,B", help=agents)
    add("-y", "--yes", action="store_true", help="do not ask")
    add("--dry-run", action="store_true", help="show the changes, and write nothing")
    add("--uninstall", action="store_true", help="take out what init wrote; with --agent, only those hooks")
    add("--no-git-hooks", dest="git_hooks", action="store_false", help="leave git's hooks alone")
    add("--no-workflow", dest="workflow", action="store_false", help="write no workflow")
    return parser


def _carry_out(planned: Plan, root: Path, args: Namespace) -> bool:
    if args.dry_run:
        _say("Nothing was written." if planned.changes else "Nothing to change.")
        return True
    if planned.changes and not (args.yes or _agrees()):
        return False
    for change in planned.changes:
        if not args.uninstall:
            receipt.record(root, change)  # first, since a rerun would not know of a change that it missed
        try:
            change.apply(root)
        except Error as error:
            if not isinstance(change, Fetch):
                raise
            terminal.warn([f"{change.requirements[0]} was not downloaded, so its checks only warn: {error}"])
        except OSError as error:
            raise Error(
                f"cannot change {error.filename}: {error.strerror}; run this again to go on"
            ) from None
    receipt.expect(root, planned.hooks, planned.agents)
    if args.uninstall and args.agent is None and not planned.problems:
        receipt.discard(root)
    done = "Done." if args.uninstall else "Done. Commit these files; `narness doctor` checks the set-up."
    _say(done if planned.changes else "Nothing to change.")
    return True


def _agrees() -> bool:
    if not terminal.is_attended():
        terminal.warn(["nothing was written, since there is no terminal to ask in: pass --yes"])
        return False
    if not (agrees := terminal.agrees("Go ahead?")):
        _say("Nothing was written.")
    return agrees


def _say(text: str) -> None:
    terminal.show([text])
