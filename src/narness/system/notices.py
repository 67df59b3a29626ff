"""Which paths changed in some folders, as far as the system can be trusted to tell."""

import os
import stat
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from narness.system.inotify import ABOUT_A_FOLDER, OVERFLOW, Inotify


class Notices:
    """Follow files as well as their folders: a write through a link elsewhere is told only to the file."""

    def __init__(self) -> None:
        self._folders: dict[int, set[str]] = defaultdict(set)  # links give one thing several paths
        self._files: dict[int, set[str]] = defaultdict(set)
        self._is_complete = False
        self._is_local: dict[int, bool] = {}  # by device

    @cached_property
    def _inotify(self) -> Inotify | None:
        return Inotify.open()

    def start_afresh(self) -> None:
        """Forget what is followed, and what has happened to it."""
        self._folders.clear()
        self._files.clear()
        self.paths()
        self._is_complete = self._inotify is not None

    def follow(self, path: str) -> bool:
        """Call this before reading a file or a folder, or a change in between would go untold."""
        with suppress(OSError):
            if self._inotify and self._is_complete:
                status = os.stat(path)
                if status.st_dev not in self._is_local:
                    self._is_local[status.st_dev] = self._inotify.is_local(path)
                if self._is_local[status.st_dev] and (number := self._inotify.add(path)) >= 0:
                    (self._folders if stat.S_ISDIR(status.st_mode) else self._files)[number].add(path)
                    return True
        self._is_complete = False
        return False

    def paths(self) -> set[str] | None:
        """The files that changed since last time. None from a change to a folder until a fresh start."""
        found: set[str] = set()
        for number, kind, name in self._inotify.events() if self._inotify else ():
            if number == OVERFLOW or (number in self._folders and kind & ABOUT_A_FOLDER):
                self._is_complete = False
            found.update(f"{folder}/{name}" for folder in self._folders.get(number, ()))
            found.update(self._files.pop(number, ()))
        for path in filter(os.path.isfile, found):  # it may be another file by now
            self.follow(path)
        return found if self._is_complete else None
