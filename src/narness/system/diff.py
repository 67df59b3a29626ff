"""Which lines of a text were replaced by which."""

import re
from functools import lru_cache
from typing import NamedTuple

from narness.system import process, temporary

HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
SMALL = 10_000  # difflib is quadratic, and git is a process to start


class Hunk(NamedTuple):
    old: range
    new: range


def hunks(before: str, after: str) -> list[Hunk]:
    """Lines count from 1. A missing final newline is no difference."""
    before, after = (text.removesuffix("\n") + "\n" if text else "" for text in (before, after))
    if before == after:
        return []
    if not before:
        return [Hunk(range(1, 1), range(1, after.count("\n") + 1))]
    old, new = before.split("\n")[:-1], after.split("\n")[:-1]
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) * len(new) > SMALL:
        return list(_by_git(before, after))
    from difflib import SequenceMatcher

    first = head + 1
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        Hunk(range(first + a, first + b), range(first + c, first + d))
        for tag, a, b, c, d in steps
        if tag != "equal"
    ]


def merged(current: bytes, before: bytes, after: bytes) -> bytes | None:
    """`current`, with the change from `before` to `after` applied to it. None if they conflict."""
    versions = {"current": current, "before": before, "after": after}
    with temporary.folder() as folder:
        for name, content in versions.items():
            (folder / name).write_bytes(content)
        output = process.run(["git", "merge-file", "-p", "-q", *versions], folder, ok=None)
    return None if output.code else output.raw


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    return next(
        (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )


@lru_cache(maxsize=4)  # an edit is compared both as it is in scope and as part of the whole change
def _by_git(before: str, after: str) -> list[Hunk]:
    with temporary.folder() as folder:
        (folder / "old").write_bytes(before.encode())
        (folder / "new").write_bytes(after.encode())
        plain = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIFF_OPTS": None}
        command = ["git", "diff", "--no-index", "--no-ext-diff", "--text", "-U0", "old", "new"]
        output = process.run(command, folder, env=plain, ok=(1,))
    return [Hunk(_lines(a, b), _lines(c, d)) for a, b, c, d in HEADER.findall(output.stdout)]


def _lines(start: str, count: str) -> range:
    # An empty range is written as the line before it.
    first = int(start) + (count == "0")
    return range(first, first + int(count or 1))
