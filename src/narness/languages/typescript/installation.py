"""node_modules: what is installed in the work tree, and how a snapshot borrows it."""

import os
from collections.abc import Iterator
from pathlib import Path

from narness.model.tree import Tree
from narness.system.files import stamp

NODE_MODULES = "node_modules"
CACHES = frozenset({".cache", ".tmp", ".vite", ".vite-temp", ".vitest"})


def lend(snapshot: Tree, path: str) -> None:
    """Package by package, so that caches land in the snapshot and workspace packages lead into it."""
    original, lent = snapshot.home / path, snapshot.root / path
    if not original.is_dir() or not lent.parent.is_dir() or lent.is_symlink():
        return
    for entry in _entries(original):
        link = lent / os.path.relpath(entry.path, original)
        if not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(_counterpart(snapshot, entry))


def fingerprint(folder: Path) -> object:
    """An install replaces a package's folder or link. The tools' caches come and go without effect."""
    return sorted((entry.path, stamp(f"{entry.path}/package.json")) for entry in _entries(folder))


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        for entry in listing:
            if entry.name.startswith("@") and entry.is_dir():
                yield from _entries(Path(entry.path))
            elif entry.name not in CACHES:
                yield entry


def _counterpart(snapshot: Tree, entry: os.DirEntry[str]) -> Path:
    if entry.is_symlink() and (target := Path(entry.path).resolve()).is_relative_to(snapshot.home):
        inside = target.relative_to(snapshot.home)
        if NODE_MODULES not in inside.parts:
            return snapshot.root / inside
    return Path(entry.path)
