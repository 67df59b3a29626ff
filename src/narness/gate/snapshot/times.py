"""Keeping the times of what a snapshot makes afresh, since build tools take a new time for a change."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def kept(paths: Iterable[Path]) -> Iterator[None]:
    """Give each of these its earlier time again, if it ends up holding what it held."""
    before = {}
    for path in paths:
        with suppress(OSError):
            before[path] = path.lstat().st_mtime_ns, _content(path)
    yield
    for path, (time, content) in before.items():
        with suppress(OSError):
            if _content(path) == content:
                os.utime(path, ns=(time, time), follow_symlinks=False)


def _content(path: Path) -> object:
    if path.is_symlink():
        return path.readlink()
    return set(os.listdir(path)) if path.is_dir() else path.read_bytes()
