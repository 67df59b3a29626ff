"""Giving a snapshot what the work tree has and git does not: ignored files, and the folders around it."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from narness.gate.worktree import WorkTree
from narness.model.project import folders_above
from narness.system import files
from narness.system.limits import MB

SMALL_BYTES = MB
LARGE_BYTES = 200 * MB  # of the larger ignored files together; the rest are linked


def lend_build_inputs(work: WorkTree, folder: Path) -> None:
    """Files are copied, so that a build or a test here cannot overwrite the person's."""
    room = LARGE_BYTES
    for ignored in work.build_inputs:
        small = work.small_folder(ignored)
        for path in [ignored] if small is None else small:
            original, lent = work.root / path, folder / path
            # This version may have a link where the work tree has a folder.
            if os.path.lexists(lent) or lent.parent.resolve() != lent.parent:
                continue
            with suppress(FileNotFoundError, PermissionError, FileExistsError, NotADirectoryError):
                lent.parent.mkdir(parents=True, exist_ok=True)
                size = original.lstat().st_size
                if original.is_symlink() or (original.is_file() and size <= max(SMALL_BYTES, room)):
                    _copy(original, lent)
                    room -= size if size > SMALL_BYTES else 0
                elif original.is_dir() and small is not None:
                    lent.mkdir()
                else:
                    lent.symlink_to(original)
    literal = str.maketrans({"\n": "?", **{character: f"\\{character}" for character in "\\*?[ "}})
    hidden = "".join(f"/{path.translate(literal)}\n" for path in work.build_inputs)
    files.write(folder / ".git/info/exclude", os.fsencode(hidden))


def folders_and_links(work: WorkTree, folder: Path) -> list[Path]:
    """What lending gives a new time. A file that is copied keeps the original's."""
    lent = [path for ignored in work.build_inputs for path in work.small_folder(ignored) or [ignored]]
    paths = (folder / each for each in {*lent, *(above for path in lent for above in folders_above(path))})
    return [path for path in paths if os.path.islink(path) or os.path.isdir(path)]


def link_neighbours(root: Path, folder: Path, top: Path, neighbours: Sequence[Path]) -> None:
    """Fill the folders above a snapshot with links to what those above the work tree hold, up to `top`."""
    folder.mkdir(parents=True, exist_ok=True)
    for below, real, above in zip((folder, *folder.parents), root.parents, folder.parents, strict=False):
        wanted = {path.name for path in neighbours if path.parent == real}
        for entry in list(os.scandir(above)):
            if entry.name in wanted and entry.is_symlink():
                wanted.remove(entry.name)
            elif entry.name != below.name:
                (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        for name in wanted:
            (above / name).symlink_to(real / name)
        if real == top:
            return


def _copy(original: Path, lent: Path) -> None:
    shutil.copy2(original, lent, follow_symlinks=False)
    if not lent.exists():  # a relative link to something that the snapshot lacks
        lent.unlink()
        lent.symlink_to(original)
