"""What texts parsed to, kept from run to run. Settings seldom change, and their parsers are slow to load."""

import marshal
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from narness import __version__
from narness.system import files
from narness.system.limits import MB

T = TypeVar("T")

MOST_ENTRIES = 200
ENTRY_BYTES = MB // 16  # a larger one is a lock file, which few runs need

_entries: dict[str, bytes] = {}  # the least recently used first
_saved: dict[Path, set[str]] = {}  # the keys that each file holds


def once(parse: Callable[..., T], *texts: str | bytes) -> T:
    """The result of `parse(*texts)`, which must depend on nothing else. Only plain data is kept."""
    key = files.digest(__version__, files.stamp(parse.__code__.co_filename), parse.__name__, texts)
    if kept := _entries.pop(key, None):
        _entries[key] = kept
        result: T = marshal.loads(kept)
        return result
    result = parse(*texts)
    with suppress(ValueError):  # such as a date
        if len(kept := marshal.dumps(result)) <= ENTRY_BYTES:  # type: ignore[arg-type]
            _entries[key] = kept
    for old in list(_entries)[:-MOST_ENTRIES]:
        _entries.pop(old, None)
    return result


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """Start from the results that are in a folder, and leave the new ones there."""
    file = folder / f"parsed-{sys.implementation.cache_tag}"
    if file not in _saved:
        _entries.update(found := _read(file))
        _saved[file] = set(found)
    yield
    if not _saved[file].issuperset(now := dict(_entries)):
        _saved[file] = set(now)
        with suppress(OSError):
            files.write(file, _checksum(body := marshal.dumps(now)) + body)


def _read(file: Path) -> dict[str, bytes]:
    with suppress(OSError):
        data = file.read_bytes()
        if data[4:] and data[:4] == _checksum(data[4:]):
            return dict(marshal.loads(data[4:]))
    return {}


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
