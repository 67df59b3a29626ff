"""What a type checker could import, whether git ignores it or not."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from narness.api import Error

ENDINGS = (".py", ".pyi", "py.typed", "VERSIONS", "ty.toml", "pyproject.toml")
HOLD_NO_MODULES = frozenset({".git", "node_modules"})
MARKS_OF_BY_PRODUCTS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
MOST_ENTRIES = 50_000  # beyond which looking for changes takes longer than a cold check


@dataclass
class Modules:
    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)  # even an empty one is a namespace package

    def still_holds(self, path: str) -> bool:
        """Whether `find` would find the same, for all that has become of this path."""
        if path in self.files:
            return os.path.isfile(path)
        is_mark = os.path.basename(path) in MARKS_OF_BY_PRODUCTS
        return not (is_mark or path in self.folders or path.endswith(ENDINGS) or os.path.isdir(path))


def find(roots: Iterable[str], by_products: Collection[str]) -> Modules:
    found, pending, seen = Modules(), list(roots), 0
    skipped = HOLD_NO_MODULES.union(by_products)
    tops = set(pending)
    while pending:
        folder = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        if (seen := seen + len(entries)) > MOST_ENTRIES:
            raise Error("too many files to watch")
        if folder not in tops and not MARKS_OF_BY_PRODUCTS.isdisjoint([entry.name for entry in entries]):
            continue
        found.folders.add(folder)
        for entry in entries:
            if entry.is_dir():
                if entry.name not in skipped and entry.path not in tops:
                    pending.append(entry.path)
            elif entry.name.endswith(ENDINGS):
                found.files.add(entry.path)
    return found
