"""The folder where narness keeps what it can make again: results, snapshots and the tools' caches."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from narness.system.files import digest
from narness.system.limits import MB
from narness.system.places import cache_home

DAY = 24 * 60 * 60
KEPT_SECONDS = 30 * DAY
ROOM_BYTES = 64 * MB


def open_store(root: Path) -> Path | None:
    """A work tree's own folder, or None if the cache is read-only, nearly full or inside that work tree."""
    try:
        os.makedirs(cache_home(), mode=0o700, exist_ok=True)
        store = Path(cache_home()).resolve() / digest(str(root))
        if store.is_relative_to(root) or shutil.disk_usage(store.parent).free < ROOM_BYTES:
            return None
        store.mkdir(exist_ok=True)
        (store / "used").write_bytes(os.fsencode(root))
    except OSError:
        return None
    return store


def tidy(store: Path) -> None:
    """Once a day, drop the folders of work trees that are gone or unused."""
    now = time.time()
    marker = store / "tidied"
    with suppress(OSError):
        if marker.exists() and now - marker.stat().st_mtime < DAY:
            return
        marker.touch()
        for used in store.parent.glob("*/used"):
            idle = now - used.stat().st_mtime
            if idle > KEPT_SECONDS or (idle > DAY and not os.path.isdir(used.read_bytes())):
                shutil.rmtree(used.parent, ignore_errors=True)
