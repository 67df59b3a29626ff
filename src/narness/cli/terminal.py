"""Speaking with the person. Whatever is shown may hold somebody else's text."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from narness.system.display import printable


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    encoding = (stream or sys.stdout).encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def warn(lines: Iterable[str]) -> None:
    show((f"narness: {line}" for line in lines), sys.stderr)


def forget_stdout() -> None:
    """After a broken pipe, on which Python would try again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def ask(question: str, otherwise: str = "") -> str:
    """`otherwise` is the answer at the end of the input."""
    print(printable(question), end="", flush=True)
    return (sys.stdin.readline() or otherwise).strip()


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N] ").lower() in ("y", "yes")
