"""Linux's notices of changed files. A notice is queued before the write that causes it returns."""

import os
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

CHANGES = 0xFC6  # modified, attributes, moved from and to, created, deleted, and itself deleted or moved
OVERFLOW = -1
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
        for path in paths:
            self._watched[path] = self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), CHANGES)
        numbers = {self._watched[path] for path in paths}
        return numbers if min(numbers, default=0) >= 0 else None

    def changed(self) -> set[int]:
        """Since it was last asked."""
        numbers = set()
        with suppress(BlockingIOError):
            while events := os.read(self._descriptor, 1 << 16):
                at = 0
                while at < len(events):
                    number, _, _, length = EVENT.unpack_from(events, at)
                    numbers.add(number)
                    at += EVENT.size + length
        return set(self._watched.values()) if OVERFLOW in numbers else numbers
