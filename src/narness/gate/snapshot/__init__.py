"""Checkouts of other versions, outside the work tree.

Each slot has a stable path and is updated in place, so that the tools' own caches stay warm.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from narness.gate.snapshot import lending, times
from narness.gate.snapshot.checkout import check_out, git_files
from narness.gate.surroundings import Surroundings
from narness.gate.worktree import WorkTree
from narness.model.tree import Tree
from narness.system import files
from narness.system.errors import Error


@dataclass(frozen=True)
class Snapshots:
    work: WorkTree
    surroundings: Surroundings
    store: Path
    spare: Path  # for when the store fails
    sparse: bool  # they leave out what the work tree does

    @contextmanager
    def holding(self, tree_id: str, slot: str) -> Iterator[Tree]:
        """Hold a slot with a tree or a commit checked out in it."""
        with ExitStack() as held:
            try:
                tree = self._prepare(tree_id, self.store / slot, held)
            except (OSError, Error):
                held.close()
                tree = self._prepare(tree_id, self.spare / f"spare-{slot}", held)
            yield tree

    def _prepare(self, tree_id: str, slot: Path, held: ExitStack) -> Tree:
        held.enter_context(files.locked(slot / "lock"))
        work, neighbours = self.work, self._neighbours(slot)
        # It has the work tree's name and those of the folders above it, as far up as it has neighbours.
        top = Path(os.path.commonpath([work.root.parent, *(each.parent for each in neighbours)]))
        folder = slot / "tree" / (work.root.relative_to(top) if work.root.name else "root")
        whole = slot / "whole"  # absent while an update is under way, so that a killed one is started afresh
        layout = files.digest(str(folder), self.sparse).encode()
        if _content(whole) != layout:
            shutil.rmtree(slot / "tree", ignore_errors=True)
        whole.unlink(missing_ok=True)
        lending.link_neighbours(work.root, folder, top, neighbours)
        with times.kept([*git_files(folder), *lending.folders_and_links(work, folder)]):
            copy = check_out(work.repository, tree_id, folder, work.head, sparse=self.sparse)
            lending.lend_build_inputs(work, folder)
        whole.write_bytes(layout)

        def listing() -> Iterator[str]:
            tracked = (path for path, blob in copy.listing() if blob.is_file)
            return (path for path in tracked if not self.sparse or (folder / path).exists())

        return Tree(folder, work.root, listing, aside=slot, by_products=work.by_products)

    def _neighbours(self, slot: Path) -> Sequence[Path]:
        """Not what the slot has above it already: cargo would apply the settings in `.cargo` twice."""
        return [
            path
            for path in self.surroundings.neighbours
            if not (path.parent in slot.parents and path.name.startswith(".") and path.is_dir())
        ]


def _content(file: Path) -> bytes | None:
    with suppress(OSError):
        return file.read_bytes()
    return None
