"""One value for all the files under some folders, which changes whenever any of them does."""

import hashlib
import os
import re
import threading
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from fnmatch import translate
from pathlib import Path
from typing import NamedTuple

from narness.system.by_products import ByProducts
from narness.system.files import stamp
from narness.system.inotify import Inotify

MOST_FILES = 250_000


class Folders(NamedTuple):
    roots: tuple[Path, ...]  # files too
    skipped: frozenset[str]  # globs for the names of folders
    marks: frozenset[str]  # names that have the folder which holds them skipped
    shunned: tuple[Path, ...]  # a link into one of these is not followed

    @classmethod
    def of(cls, roots: Iterable[Path], by_products: ByProducts, checkouts: tuple[Path, ...]) -> "Folders":
        """By-products are skipped, unless the roots are in such a folder, as an installed package may be."""
        distinct = tuple(dict.fromkeys(roots))
        skipped = by_products.names.difference(*(root.parts for root in distinct))
        return cls(distinct, skipped, by_products.environment_marks | {"CACHEDIR.TAG"}, checkouts)


class Scan(NamedTuple):
    key: str | None  # None for too many files to go through
    places: list[str]  # each folder, and each file that was reached by a link


def scan(folders: Folders) -> Scan:
    is_skipped = re.compile("|".join(map(translate, [".git", *folders.skipped]))).match
    roots = [str(root) for root in folders.roots if _is_followed(str(root), folders)]
    found = [f"{root} {stamp(root)}" for root in roots if not os.path.isdir(root)]
    pending, tops = list(roots), set(roots)
    seen: dict[object, str] = {}
    shunned = set(map(str, folders.shunned))
    while pending and len(found) <= MOST_FILES:
        folder = pending.pop()
        with suppress(OSError):
            status = os.stat(folder)
            if folder in shunned or (status.st_dev, status.st_ino) in seen:
                continue
            seen[status.st_dev, status.st_ino] = folder
            entries = list(os.scandir(folder))
            if folder in tops or folders.marks.isdisjoint(entry.name for entry in entries):
                found += (_line(entry) for entry in entries if not entry.is_dir())
                inner = (each for each in entries if each.is_symlink() or each.is_dir())
                pending += (e.path for e in inner if not is_skipped(e.name) and _is_followed(e.path, folders))
    key = hashlib.sha256(os.fsencode("\0".join(found))).hexdigest()
    return Scan(key if len(found) <= MOST_FILES else None, list(seen.values()))


def _is_followed(path: str, folders: Folders) -> bool:
    """A workspace's package is a link to the repository's own source, which other keys cover."""
    if not os.path.islink(path):
        return True
    target = Path(os.path.realpath(path))
    return not any(map(target.is_relative_to, folders.shunned))


def _line(entry: os.DirEntry[str]) -> str:
    try:
        status = entry.stat()
    except OSError:
        return entry.path
    # uv and pnpm link one file into every environment, and each new link moves its ctime.
    changed = status.st_ctime_ns if status.st_nlink == 1 else "linked"
    return f"{entry.path} {status.st_size} {status.st_mtime_ns} {changed} {status.st_ino}"


class FolderKeys:
    """For a process that lasts: it goes through folders again only when the system has told of a change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inotify = Inotify.open()
        self._known: dict[Folders, tuple[str | None, object, Collection[int]]] = {}

    def of(self, folders: Folders) -> str | None:
        if not self._inotify:
            return scan(folders).key
        with self._lock:
            changed = self._inotify.changed()
            self._known = {each: known for each, known in self._known.items() if changed.isdisjoint(known[2])}
            roots = _identities(folders.roots)
            if folders in self._known and self._known[folders][1] == roots:
                return self._known[folders][0]
            first = scan(folders)
            if (watches := self._inotify.watch(first.places)) is None:
                return first.key
            second = scan(folders)  # only now is it certain that no change goes untold
            if second.places == first.places:
                self._known[folders] = (second.key, roots, watches)
            return second.key


def _identities(roots: Sequence[Path]) -> object:
    """Nothing tells of a folder above them that is renamed."""
    return [stamp(root)[-1:] for root in roots]
