"""node_modules: what is installed in the work tree or the main checkout, and how a snapshot links to it."""

import os
from collections.abc import Iterator
from pathlib import Path

from narness.api import Tree, folders_above, join
from narness.languages.typescript import NODE_MODULES

CACHES = frozenset({".cache", ".tmp", ".vite", ".vite-temp", ".vitest"})


def checkout_for(tree: Tree, root: str) -> Path:
    """The checkout that has a package's dependencies: its own, unless only the main one has any."""

    def has_any(checkout: Path) -> bool:
        return any(any(entries(folder)) for folder in folders(checkout, root))

    return tree.main if tree.main and not has_any(tree.home) and has_any(tree.main) else tree.home


def folders(checkout: Path, root: str) -> list[Path]:
    """The node_modules folders that Node searches from a package, nearest first."""
    found = (checkout / folder / NODE_MODULES for folder in folders_above(join(root, "_")))
    return [folder for folder in found if folder.is_dir()]


def link_packages(snapshot: Tree, checkout: Path, original: Path) -> None:
    """Package by package, so that caches land in the snapshot and workspace packages lead into it."""
    lent = snapshot.root / original.relative_to(checkout)
    if not original.is_dir() or not lent.parent.is_dir() or lent.is_symlink():
        return
    for entry in entries(original):
        link = lent / os.path.relpath(entry.path, original)
        if not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(_counterpart(snapshot, entry))


def leads_to_main(tree: Tree, root: str) -> bool:
    """Whether a workspace's packages would be the main checkout's, as when node_modules is a link to it."""
    found = (entry for folder in folders(tree.home, root) for entry in entries(folder))
    sources = filter(None, (_source(tree, entry) for entry in found))
    return any(checkout != tree.home for checkout, _ in sources)


def entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """The packages, without the tools' caches."""
    with os.scandir(folder) as listing:
        for entry in listing:
            if entry.name.startswith("@") and entry.is_dir():
                yield from entries(Path(entry.path))
            elif entry.name not in CACHES:
                yield entry


def _counterpart(snapshot: Tree, entry: os.DirEntry[str]) -> Path:
    source = _source(snapshot, entry)
    return snapshot.root / source[1] if source else Path(entry.path)


def _source(tree: Tree, entry: os.DirEntry[str]) -> tuple[Path, Path] | None:
    """For a workspace's package: the checkout that the link leads to, and the folder in that."""
    if entry.is_symlink():
        target = Path(entry.path).resolve()
        checkout = next(filter(target.is_relative_to, tree.checkouts), None)
        if checkout and NODE_MODULES not in (inside := target.relative_to(checkout)).parts:
            return checkout, inside
    return None
