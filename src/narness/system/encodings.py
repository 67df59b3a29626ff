"""The files that git stores as UTF-8 and checks out in another encoding."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from narness.system import process

SINGLE_QUESTIONS = 5  # after which it is faster to ask about every file at once


class Encodings:
    def __init__(self, root: Path, listing: Callable[[], Iterable[str]]) -> None:
        self._root = root
        self._listing = listing
        self._questions = 0
        self._known: dict[str, str | None] = {}

    def of(self, path: str) -> str | None:
        """A file's `working-tree-encoding`, if it has one."""
        if path not in self._known:
            self._questions += 1
            others = self._listing() if self._questions == SINGLE_QUESTIONS else ()
            self._known |= {path: None, **self._ask([*others, path])}
        return self._known[path]

    def _ask(self, paths: Iterable[str]) -> dict[str, str | None]:
        command = ["git", "check-attr", "-z", "--stdin", "working-tree-encoding"]
        listed = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = process.run(command, self._root, stdin=listed, ok=None).stdout.split("\0")
        given = zip(fields[::3], fields[2::3], strict=False)
        return {path: None if name in ("unspecified", "unset", "set") else name for path, name in given}
