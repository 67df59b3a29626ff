"""The command line. Each command is a module with a `main(argv)`, imported only when it is called."""

import gc
import os
import sys

from narness import __version__
from narness.system.errors import Error

COMMANDS = {
    "check": "ask the gate's questions about what changed",
    "doctor": "check the tools, the requirements and that each hook would fire",
    "hook": "answer one event of an agent's host, read from stdin",
    "init": "set up the configuration, the hooks and a workflow",
    "merge": "give one verdict for the reports of `check --shard`",
    "rules": "propose, review and export the team's rules",
    "trim": "leave the noise out of a command's output",
    "warm": "show or stop the process that keeps the checkers ready",
    "pre-commit": "`check`, as a hook of pre-commit",
    "pre-push": "`check`, as git's pre-push hook",
    "action": "`check`, as a step of GitHub Actions",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        code = _forward(argv) if argv[:1] == ["check"] else None
        if code is None:
            _end_gracefully_on_signals()
            gc.set_threshold(100_000)  # start-up makes many objects and no garbage
            code = run(argv)
            gc.freeze()  # spares the collection at exit
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("narness: interrupted, so nothing was decided", file=sys.stderr)
        return 1
    except BrokenPipeError:
        from narness.cli import terminal

        terminal.forget_stdout()
        return 1
    return code


def run(argv: list[str]) -> int:
    """One command, in this process or in the warm one."""
    from importlib import import_module

    name, *rest = argv or ["--help"]
    if name in ("-h", "--help", "--version"):
        print(f"narness {__version__}" if name == "--version" else _usage())
        return 0
    try:
        if name not in COMMANDS:
            from narness.system.schema import expect_known

            expect_known(name, COMMANDS, "command")
        return int(import_module(f"narness.cli.{name.replace('-', '_')}").main(rest))
    except Error as error:
        from narness.system.display import printable

        print(f"narness: {printable(str(error))}", file=sys.stderr)
        return 1


def one_checkpoint() -> int:
    """`narness-NAME`."""
    name = os.path.basename(sys.argv[0]).removeprefix("narness-")
    return main(["check", "--only", name, *sys.argv[1:]])


def _usage() -> str:
    listed = "".join(f"  {name:<12}{summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: narness COMMAND [ARGS]\n\nThe gate for code that AI agents write.\n\n"
        f"{listed}\n`narness COMMAND --help` says more. Exit codes: 0 passed, 1 failed or could not check."
    )


def _forward(argv: list[str]) -> int | None:
    from narness.warm import client

    return client.forward(argv)


def _end_gracefully_on_signals() -> None:
    import signal

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
