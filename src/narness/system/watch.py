"""Noticing which files changed, whoever changed them."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from narness.system.files import stamp
from narness.system.notices import Notices

TICK_NS = 2 * 10**9  # of the coarsest file system's clock


def settled_stamp(file: str) -> tuple[int, ...] | None:
    """None for a file so young that another write might leave its stamp as it is."""
    stamped = stamp(file)
    return stamped if not stamped or stamped[2] < time.time_ns() - TICK_NS else None


class Watch:
    def __init__(self) -> None:
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._young: dict[str, bytes] = {}  # the content of files that a rewrite might not restamp
        self._notices = Notices()
        self._reported: set[str] = set()

    def follow(self, paths: Iterable[str]) -> bool:
        """Have the system tell of changes to these files and folders, and no others. False if it cannot."""
        self._notices.start_afresh()
        return all(map(self._notices.follow, paths))

    def reported(self) -> set[str] | None:
        """What was written, made or removed in the followed folders. None if only looking can tell."""
        paths = self._notices.paths()
        self._reported |= self._stamps.keys() & (paths or ())
        return paths

    def changes(self, files: Iterable[str]) -> set[str]:
        """Of these absolute paths and those given last time: the new, the changed and the gone."""
        recently = time.time_ns() - TICK_NS
        stamps = {file: stamped for file in files if (stamped := stamp(file))}
        young = {file for file, (_, _, changed_ns, _) in stamps.items() if changed_ns > recently}
        contents = {file: _content(file) for file in young | self._young.keys()}
        changed = {
            file for file in stamps.keys() | self._stamps.keys() if stamps.get(file) != self._stamps.get(file)
        }
        changed |= {file for file, content in self._young.items() if contents[file] != content}
        changed, self._reported = changed | self._reported, set()
        self._stamps, self._young = stamps, {file: contents[file] for file in young}
        return changed


def _content(file: str) -> bytes:
    with suppress(OSError):
        return hashlib.sha256(Path(file).read_bytes()).digest()
    return b""
