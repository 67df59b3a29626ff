import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from narness.system import checkouts, configuration
from narness.system.attributes import Attributes
from narness.system.by_products import ByProducts
from narness.system.errors import Error
from narness.system.files import decode, parse_toml, read_bytes

OWN_PLUGIN = ".opencode/plugins/narness.js"
SNIFFED_BYTES = 8000  # git looks this far for a NUL to call a file binary


class Tree:
    """The files being judged: the person's work tree, or a snapshot of their repository.

    Paths are strings from the repository's root, with forward slashes.
    """

    def __init__(
        self,
        root: Path,
        home: Path,
        listing: Callable[[], Iterable[str]],
        *,
        aside: Path | None = None,
        by_products: ByProducts | None = None,
    ) -> None:
        self.root = root
        self.home = home  # always the work tree: installed tools and packages live there, or else in `main`
        self.aside = aside  # for a snapshot, a folder outside it that lasts as long
        self.by_products = by_products or ByProducts()
        self._listing = listing
        self._attributes = Attributes(root, lambda: self.files)
        self._tables: dict[str, dict[str, Any]] = {}

    @property
    def is_snapshot(self) -> bool:
        return self.root != self.home

    @cached_property
    def main(self) -> Path | None:
        """The main checkout, if `home` is a linked work tree."""
        found = checkouts.main(str(self.home))
        return Path(found) if found and found != str(self.home) else None

    @cached_property
    def checkouts(self) -> tuple[Path, ...]:
        """All work trees of the repository, the innermost first, since one may lie inside another."""
        found = [self.home, *map(Path, checkouts.others(str(self.home)))]
        return tuple(sorted(found, key=lambda each: -len(each.parts)))

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Every regular file that git does not ignore. Slow in a large repository: ask late."""
        return tuple(sorted(self._listing()))

    @property
    def configuration_file(self) -> str:
        """The file that holds narness's configuration, or would."""
        own, shared = configuration.OWN_FILE, configuration.SHARED_FILE
        return own if self.exists(own) or not self.exists(shared) else shared

    def exists(self, path: str) -> bool:
        return os.path.isfile(self._place(path))

    def read(self, path: str) -> bytes:
        return read_bytes(self._place(path))

    def _place(self, path: str) -> str:
        return path if path.startswith("/") else f"{self.root}/{path}"  # pathlib takes ten times as long

    def text(self, path: str) -> str:
        """With LF line ends and no byte-order mark. Empty for a missing file."""
        return self.decode(path, self.read(path)) if self.exists(path) else ""

    def decode(self, path: str, content: bytes) -> str:
        """A version of a file as text: UTF-8, unless git's `working-tree-encoding` names another."""
        is_plain = content.isascii() and b"\0" not in content  # then git need not be asked
        encoding = "UTF-8" if is_plain else self._attributes.encoding(path) or "UTF-8"
        try:
            return decode(content, encoding.upper().removesuffix("-BOM"))
        except LookupError:
            raise Error(f"cannot read {path}: its working-tree-encoding, {encoding}, is unknown") from None

    def is_binary(self, path: str) -> bool:
        try:
            with open(self.root / path, "rb") as stream:
                return b"\0" in stream.read(SNIFFED_BYTES) and not self._attributes.encoding(path)
        except OSError as error:
            raise Error(f"cannot read {path}: {error.strerror}") from None

    def is_foreign(self, path: str) -> bool:
        """Whether a file is minified or narness's own, or `.gitattributes` calls it generated or vendored."""
        is_made = path == OWN_PLUGIN or ".min." in path.rpartition("/")[2]
        return is_made or (self._marks_files and self._attributes.is_foreign(path))

    @cached_property
    def _marks_files(self) -> bool:
        """Asking git takes time, and few repositories mark any."""
        return "linguist-" in self.text(".gitattributes")

    def toml(self, path: str) -> dict[str, Any]:
        """Empty for a missing file."""
        if path not in self._tables:
            self._tables[path] = parse_toml(self.read(path), path) if self.exists(path) else {}
        return self._tables[path]
