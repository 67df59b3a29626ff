from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from narness.system.files import decode, parse_toml, read_bytes


class Tree:
    """The files being judged: the person's work tree, or a snapshot of their repository.

    Paths are strings from the repository's root, with forward slashes.
    """

    def __init__(self, root: Path, home: Path, listing: Callable[[], Iterable[str]]) -> None:
        self.root = root
        self.home = home  # always the work tree: installed tools and packages live there
        self._listing = listing
        self._tables: dict[str, dict[str, Any]] = {}

    @property
    def is_snapshot(self) -> bool:
        return self.root != self.home

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Every regular file that git does not ignore. Slow in a large repository: ask late."""
        return tuple(sorted(self._listing()))

    def exists(self, path: str) -> bool:
        return (self.root / path).is_file()

    def read(self, path: str) -> bytes:
        return read_bytes(self.root / path)

    def text(self, path: str) -> str:
        """With LF line ends and no byte-order mark. Empty for a missing file."""
        return decode(self.read(path)) if self.exists(path) else ""

    def toml(self, path: str) -> dict[str, Any]:
        """Empty for a missing file."""
        if path not in self._tables:
            self._tables[path] = parse_toml(self.read(path), path) if self.exists(path) else {}
        return self._tables[path]
