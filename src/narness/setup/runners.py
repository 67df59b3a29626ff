"""Finding the program of a hook runner."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from narness.system import checkouts
from narness.system.git import Repository

FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")


def find(root: Path, *names: str) -> Path | None:
    """In the project's environments, or else on PATH."""
    return next(_copies(root, names), None)


def lasting(repository: Repository, names: Sequence[str], named_by_hooks: Iterable[Path]) -> Path | None:
    """For a runner that writes its own path into the hooks, which all work trees share.

    It is never a linked work tree's copy, since the hooks outlive that.
    """
    root = str(repository.root)
    main = checkouts.main(root) if repository.git_dir != repository.common_dir else root
    linked = {root, *checkouts.others(root)} - {main}
    named = map(Path, filter(None, map(shutil.which, named_by_hooks)))
    for program in (*named, *_copies(Path(main or root), names)):
        if not any(map(program.resolve().is_relative_to, linked)):
            return program
    return None


def why_none(root: Path, *names: str) -> str:
    """Says why `lasting` found nothing, and what to do about it."""
    if found := find(root, *names):
        return (
            f"{found.name} is only in a linked work tree, and git's hooks would stop working once that is "
            "removed. Install it in the main checkout or on PATH, then run `narness init` again."
        )
    return f"{names[0]} was not found. Install it, then run `narness init` again."


def _copies(root: Path, names: Sequence[str]) -> Iterator[Path]:
    folders = [*(root / folder for folder in FOLDERS), *os.get_exec_path()]
    found = (shutil.which(name, path=str(folder)) for name in names for folder in folders)
    return (Path(each).absolute() for each in found if each)
