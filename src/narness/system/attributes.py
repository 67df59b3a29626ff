"""What a repository's `.gitattributes` files say of its files."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from narness.system import process

ENCODING = "working-tree-encoding"
FOREIGN = ("linguist-generated", "linguist-vendored")
SINGLE_QUESTIONS = 5  # after which it is faster to ask about every file at once


class Attributes:
    def __init__(self, root: Path, listing: Callable[[], Iterable[str]]) -> None:
        self._root = root
        self._listing = listing
        self._questions = 0
        self._known: dict[str, dict[str, str]] = {}

    def encoding(self, path: str) -> str | None:
        """For a file that git stores as UTF-8 and checks out in another encoding."""
        name = self._of(path).get(ENCODING)
        return None if name == "set" else name

    def is_foreign(self, path: str) -> bool:
        """Whether a file is marked as generated or vendored."""
        return any(self._of(path).get(name) in ("set", "true") for name in FOREIGN)

    def _of(self, path: str) -> dict[str, str]:
        if path not in self._known:
            self._questions += 1
            others = self._listing() if self._questions == SINGLE_QUESTIONS else ()
            self._known |= self._ask([*others, path])
        return self._known[path]

    def _ask(self, paths: list[str]) -> dict[str, dict[str, str]]:
        command = ["git", "check-attr", "-z", "--stdin", ENCODING, *FOREIGN]
        listed = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = process.run(command, self._root, stdin=listed, ok=None).stdout.split("\0")
        found: dict[str, dict[str, str]] = defaultdict(dict, {path: {} for path in paths})
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if value not in ("unspecified", "unset"):
                found[path][name] = value
        return found
