"""Checkouts of other versions, outside the work tree.

Each slot has a stable path and is updated in place, so that the tools' own caches stay warm.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from narness.gate.worktree import WorkTree
from narness.model.tree import Tree
from narness.system import files, process
from narness.system.errors import Error
from narness.system.git import SUBMODULE, Repository, alternates_line
from narness.system.limits import MB

COPIED_BYTES = MB  # larger ignored files are linked


@contextmanager
def snapshot(work: WorkTree, tree_id: str, slot: str, store: Path, spare: Path) -> Iterator[Tree]:
    """Hold a slot with a tree checked out in it. If the store fails, the snapshot goes under `spare`."""
    with ExitStack() as held:
        try:
            copy = _prepare(work, tree_id, store / slot, held)
        except (OSError, Error):
            held.close()
            copy = _prepare(work, tree_id, spare / f"spare-{slot}", held)
        yield Tree(copy.root, work.root, lambda: (path for path, blob in copy.listing() if blob.is_file))


def _prepare(work: WorkTree, tree_id: str, slot: Path, held: ExitStack) -> Repository:
    held.enter_context(files.locked(slot / "lock"))
    # The same name as the work tree: some tools name a project after its folder.
    folder = slot / "tree" / (work.root.name or "root")
    whole = slot / "whole"  # absent while an update is under way, so that a killed one is started afresh
    if not whole.exists():
        shutil.rmtree(folder, ignore_errors=True)
    whole.unlink(missing_ok=True)
    copy = _check_out(work.repository, tree_id, folder, work.head)
    _lend_build_inputs(work, folder)
    whole.touch()
    return copy


def _check_out(source: Repository, tree_id: str, folder: Path, head: str | None) -> Repository:
    """The source's settings do the checkout, but the folder gets its own repository for tools to find."""
    git_dir = folder / ".git"
    if not (git_dir / "objects").exists():
        folder.mkdir(parents=True, exist_ok=True)
        algorithm = f"--object-format={'sha1' if len(tree_id) == 40 else 'sha256'}"
        process.run(["git", "init", "-q", "--template=", algorithm], folder)
    objects = source.private_objects or source.common_dir / "objects"
    files.write(git_dir / "objects/info/alternates", alternates_line(objects))
    if head:
        files.write(git_dir / "HEAD", f"{head}\n".encode())
    copy = replace(source, root=folder, index=git_dir / "index")
    alone = ["-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false", "-c", "index.sparse=false"]
    copy.git(*alone, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree_id)
    copy.git(*alone, "clean", "-ffdxq")
    if (folder / ".gitmodules").exists():
        for path, blob in copy.listing():
            if blob.mode == SUBMODULE and (source.root / path / ".git").exists():
                inner = Repository.find(source.root / path)
                if inner and inner.resolve(blob.id):
                    _check_out(inner, blob.id, folder / path, blob.id)
    return copy


def _lend_build_inputs(work: WorkTree, folder: Path) -> None:
    """Small ones are copied, so that a build here cannot overwrite the person's."""
    for ignored in work.build_inputs:
        small = work.small_folder(ignored)
        for path in [ignored] if small is None else small:
            original, lent = work.root / path, folder / path
            # A folder that this version lacks stays absent: an empty one could pass for a package.
            if os.path.lexists(lent) or not (folder / ignored).parent.is_dir():
                continue
            with suppress(FileNotFoundError, PermissionError, FileExistsError, NotADirectoryError):
                lent.parent.mkdir(parents=True, exist_ok=True)
                if original.is_symlink() or (original.is_file() and original.stat().st_size <= COPIED_BYTES):
                    _copy(original, lent)
                else:
                    lent.symlink_to(original)
    literal = str.maketrans({"\n": "?", **{character: f"\\{character}" for character in "\\*?[ "}})
    hidden = "".join(f"/{path.translate(literal)}\n" for path in work.build_inputs)
    files.write(folder / ".git/info/exclude", os.fsencode(hidden))


def _copy(original: Path, lent: Path) -> None:
    shutil.copy2(original, lent, follow_symlinks=False)
    if not lent.exists():  # a relative link that leads out of the repository
        lent.unlink()
        lent.symlink_to(original)
