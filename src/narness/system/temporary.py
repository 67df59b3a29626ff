"""Temporary folders that do not outlast a kill for long."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "narness-"
MARK = "made-by-narness"  # it holds the folder's name, and is locked while the folder is in use


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name:
        made = Path(name).resolve()
        with open(made / MARK, "wb", buffering=0) as mark:
            fcntl.flock(mark, fcntl.LOCK_EX)
            mark.write(os.fsencode(made.name))
            yield made


def remove_abandoned() -> None:
    """Remove the folders of runs that were killed."""
    with suppress(OSError):
        for name in os.listdir(tempfile.gettempdir()):
            if name.startswith(PREFIX):
                remove_if_abandoned(Path(tempfile.gettempdir(), name))


def remove_if_abandoned(made: Path) -> None:
    with suppress(OSError), open(os.open(made / MARK, os.O_RDONLY | os.O_NONBLOCK), "rb") as mark:
        # A shared lock, so that two runs that look at once do not take each other for the owner.
        fcntl.flock(mark, fcntl.LOCK_SH | fcntl.LOCK_NB)
        if made.lstat().st_uid == os.getuid() and mark.read(100) == os.fsencode(made.name):
            shutil.rmtree(made, ignore_errors=True)
