"""The file that is written beside another and then takes its place.

A draft is locked while its writer lives, so one that is not locked was left by a kill and can be deleted.
"""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

NAME = re.compile(r"(?:^|/)\.narness-[0-9a-f]{12}$")


@contextmanager
def replacing(file: Path) -> Iterator[BinaryIO]:
    """A file's draft always has the same name, so that writing it again clears away an abandoned one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".narness-{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:12]}")
    with _create(draft) as stream:
        try:
            yield stream
            stream.flush()
            draft.replace(file)
        finally:
            if _is_at(stream, draft):
                draft.unlink()


def discard(draft: Path) -> None:
    """Wait for the draft's writer, and delete whatever that left."""
    with suppress(FileNotFoundError), open(os.open(draft, os.O_RDONLY | os.O_NOFOLLOW), "rb") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        if _is_at(stream, draft):
            draft.unlink()


def _create(draft: Path) -> BinaryIO:
    while True:
        try:
            stream = open(draft, "xb")  # noqa: SIM115
        except FileExistsError:
            discard(draft)
            continue
        fcntl.flock(stream, fcntl.LOCK_EX)
        if _is_at(stream, draft):  # until it was locked, it looked abandoned
            return stream
        stream.close()


def _is_at(stream: BinaryIO, path: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(stream.fileno()), path.lstat())
    return False
