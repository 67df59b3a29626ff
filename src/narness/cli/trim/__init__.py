"""`narness trim`."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from narness.brevity.trim import switches
from narness.brevity.trim.shortening import Output, encoded
from narness.brevity.trim.spool import Spool
from narness.brevity.trim.trimmer import Trimmer
from narness.cli import terminal
from narness.cli.parser import Parser
from narness.system import places
from narness.system.limits import MB
from narness.system.relay import Relay

USAGE = """narness trim [--command CMD] [--exit-code N]   filter stdin
       narness trim -- CMD...                         run a command, and return its exit code
       narness trim stats | replay | reset            what it saved, or would have; turn filters on again"""


def main(argv: list[str]) -> int:
    if argv[:1] in (["stats"], ["replay"], ["reset"]):
        from narness.cli.trim import reporting

        return reporting.main(argv)
    split = argv.index("--") if "--" in argv else len(argv)
    parser = Parser(prog="narness trim", usage=USAGE, description="Leave the noise out of a long output.")
    parser.add_argument("--command", default="", help="the command that wrote it, which picks the filter")
    parser.add_argument("--exit-code", type=int, default=0, metavar="N", help="more is kept of a failure")
    args, unknown = parser.parse_known_args(argv[:split])
    if unknown:
        parser.error(f"`{unknown[0]}` is no option of narness: put `--` before the command to run")
    if command := argv[split + 1 :]:
        return _run(command, args.command or shlex.join(command))
    if split < len(argv) or terminal.is_attended():
        parser.error("give a command after `--`, or pipe its output in")
    _deliver(iter(partial(os.read, 0, MB), b""), args.command, lambda: args.exit_code)
    return 0


def _run(command: list[str], named: str) -> int:
    try:
        relay = Relay(command)
    except OSError as error:
        terminal.warn([f"cannot start {command[0]}: {error.strerror}"])
        return 127 if isinstance(error, FileNotFoundError) else 126
    try:
        _deliver(relay.output(), named, relay.code)
    except BrokenPipeError:
        relay.hang_up()
        terminal.forget_stdout()
    return relay.code()


def _deliver(chunks: Iterator[bytes], command: str, exit_code: Callable[[], int]) -> None:
    """Whatever goes wrong, the output is written."""
    with closing(Spool(chunks)) as spool:
        text = None
        try:
            if not switches.is_killed():
                trimmer = Trimmer(places.project_root(os.getcwd()))
                output = Output(spool.fill())
                trimmer.observe(command, output.size)
                terminal.warn(trimmer.notices)
                text = trimmer.trim(output, command, failed=exit_code() != 0)
        except Exception as error:
            terminal.warn([f"the output is not trimmed: {error}"])
        for chunk in spool.unchanged() if text is None else [encoded(text)]:
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
