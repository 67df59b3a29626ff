"""The command line. Each command is a module with a `main(argv)`, imported only when it is called."""

import gc
import os
import sys

from narness import __version__
from narness.system.errors import Error

GROUPS = {
    "The gate": {
        "check": "ask the eight questions about what changed",
        "explain": "say what a rule means, and what to do about it",
        "init": "set up the configuration, the hooks and a workflow",
        "doctor": "check the tools, and that each hook would fire",
        "session": "show what an agent was blocked on, mended and left",
        "warm": "show or stop the process that keeps the checkers ready",
        "merge": "give one verdict for the reports of `check --shard`",
    },
    "Around it, all opt-in": {
        "rules": "turn corrections into team rules, and rules into checks",
        "serve": "share rules and filters among a team's repositories",
        "trim": "leave the noise out of a command's output",
        "terse": "have agents write shorter answers and less code",
        "compress": "shorten an instruction file",
        "evals": "measure what a skill saves",
        "mcp": "offer the gate and more as MCP tools",
    },
}
WINDOWS = ("win32", "cygwin", "msys")
VERBOSE = ("-v", "--verbose")
CALLED_BY_HOOKS = ("hook", "pre-commit", "commit-msg", "pre-push", "lefthook", "action")
COMMANDS = (*(name for group in GROUPS.values() for name in group), *CALLED_BY_HOOKS)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if sys.platform in WINDOWS:
        return _decline_on_windows(argv)
    options = argv[: argv.index("--")] if "--" in argv else argv
    # Other commands may pass their arguments on, so only `check` takes it after its name.
    if flags := [word for word in (options if argv[:1] == ["check"] else argv[:1]) if word in VERBOSE]:
        from narness.system import debug

        debug.turn_on()
        argv = list(argv)
        argv.remove(flags[0])
    try:
        code = _forward(argv) if argv[:1] == ["check"] or argv[:2] == ["hook", "--host"] else None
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
        if argv == ["--version", "--source"]:
            _show_source()
        return 0
    try:
        if name not in COMMANDS:
            from narness.system.schema import expect_known

            expect_known(name, COMMANDS, "command")
        return int(import_module(f"narness.cli.{name.replace('-', '_')}").main(rest))
    except BrokenPipeError:
        raise
    except (Error, OSError) as error:
        from narness.system.display import printable

        print(f"narness: {printable(str(error))}", file=sys.stderr)
        return 1


def one_checkpoint() -> int:
    """`narness-NAME`."""
    name = os.path.basename(sys.argv[0]).removeprefix("narness-")
    return main(["check", "--only", name, *sys.argv[1:]])


def _usage() -> str:
    lines = ["usage: narness [-v] COMMAND [ARGS]"]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<10}{summary}" for name, summary in group.items())]
    lines += ["", f"Called by hooks: {', '.join(CALLED_BY_HOOKS)}", ""]
    return "\n".join([*lines, "`narness COMMAND --help` says more. Exit 1 means failed or not checked."])


def _show_source() -> None:
    """doctor asks this of the narness that the hooks find, which may not be its own."""
    from pathlib import Path

    from narness.setup import source

    print(f"{source.running(Path.cwd()).as_record()}# environment: {sys.prefix}")


def _decline_on_windows(argv: list[str]) -> int:
    """pre-commit installs narness by itself, which must not cost a teammate on Windows every commit."""
    print("narness needs WSL on Windows, so nothing was checked.", file=sys.stderr)
    if argv[:1] not in (["pre-commit"], ["commit-msg"]) or "GIT_EXEC_PATH" not in os.environ:
        return 1
    try:
        with open(".narness/narness", "rb") as launcher:
            return int(any(line.strip() == b"# required: true" for line in launcher))
    except OSError:
        return 0


def _forward(argv: list[str]) -> int | None:
    from narness.warm import client

    return client.forward(argv) if argv[0] == "check" else client.forward_if_an_edit(argv)


def _end_gracefully_on_signals() -> None:
    import signal

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
