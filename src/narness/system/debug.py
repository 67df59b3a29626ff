"""What `-v` and NARNESS_DEBUG=1 show on stderr."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

VARIABLE = "NARNESS_DEBUG"


def is_on() -> bool:
    return os.environ.get(VARIABLE, "").strip().lower() not in ("", "0", "false", "no", "off")


def turn_on() -> None:
    os.environ[VARIABLE] = "1"


def say(text: str) -> None:
    if is_on():
        from narness.system.display import printable

        sys.stderr.write("".join(f"debug: {line}\n" for line in printable(text).splitlines()))


@contextmanager
def command(args: Sequence[object], folder: object) -> Iterator[None]:
    """Show a command when it has ended, however it did."""
    started = time.monotonic()
    try:
        yield
    finally:
        if is_on():
            import shlex

            say(f"ran {shlex.join(map(str, args))} in {folder}: {time.monotonic() - started:.3f} s")
