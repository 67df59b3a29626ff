"""Linux's notices of changed files. A notice is queued before the write that causes it returns."""

import os
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

CHANGES = 0xFC6  # modified, attributes, moved from and to, created, deleted, and itself deleted or moved
CLOSED_AFTER_WRITING = 0x8  # the only sign of a write through a memory map
ABOUT_A_FOLDER = 0x4000AC00  # one inside, or the watched one itself: deleted, moved, unmounted or unwatched
OVERFLOW = -1
# ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. Another machine may write to any other kind, untold.
LOCAL_FILE_SYSTEMS = (0xEF53, 0x58465342, 0x9123683E, 0x2FC12FC1, 0xF2F52010, 0x01021994, 0x794C7630)
EVENT = struct.Struct("iIII")
SHARE = 10  # a process takes at most a tenth of the person's watches: their editor needs some too


class Inotify:
    def __init__(self, libc: Any, descriptor: int, most: int) -> None:
        self._libc = libc
        self._descriptor = descriptor
        self._most = most
        self._watched: dict[str, int] = {}

    @classmethod
    def open(cls) -> Self | None:
        """None on another system, or if it has no more to give."""
        if sys.platform == "linux":
            import ctypes

            with suppress(OSError):
                most = int(Path("/proc/sys/fs/inotify/max_user_watches").read_text()) // SHARE
                libc = ctypes.CDLL(None)
                if (descriptor := libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) >= 0:
                    return cls(libc, descriptor, most)
        return None

    def watch(self, paths: Sequence[str]) -> set[int] | None:
        """The numbers by which `changed` will name these. None if not all of them can be watched."""
        if len(self._watched.keys() | paths) > self._most:
            return None
        numbers = set(map(self.add, paths))
        return numbers if min(numbers, default=0) >= 0 else None

    def add(self, path: str) -> int:
        """The number by which `events` will name a path. Negative if it cannot be watched."""
        if len(self._watched) >= self._most and path not in self._watched:
            return -1
        kinds = CHANGES | CLOSED_AFTER_WRITING
        self._watched[path] = self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), kinds)
        return self._watched[path]

    def is_local(self, path: str) -> bool:
        import ctypes

        status = (ctypes.c_long * 32)()
        found = self._libc.statfs(os.fsencode(path), status) == 0
        return found and status[0] & 0xFFFFFFFF in LOCAL_FILE_SYSTEMS

    def changed(self) -> set[int]:
        """Since it was last asked."""
        numbers = {number for number, _, _ in self.events()}
        return set(self._watched.values()) if OVERFLOW in numbers else numbers

    def events(self) -> Iterator[tuple[int, int, str]]:
        """Since it was last asked: each one's watch, its kind, and the name in the watched folder."""
        with suppress(BlockingIOError):
            while events := os.read(self._descriptor, 1 << 16):
                at = 0
                while at < len(events):
                    number, kind, _, length = EVENT.unpack_from(events, at)
                    at += EVENT.size + length
                    yield number, kind, os.fsdecode(events[at - length : at].rstrip(b"\0"))

    def __del__(self) -> None:
        os.close(self._descriptor)
