"""The folder where narness keeps what it can make again: results, snapshots and the tools' caches."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from narness.system.files import digest, write
from narness.system.limits import MB
from narness.system.places import cache_home

DAY = 24 * 60 * 60
KEPT_SECONDS = 30 * DAY
ROOM_BYTES = 64 * MB
UNCAPPED_TRIALS = "trial-" + "[0-9a-f]" * 12  # the first release kept one for each project


def open_store(root: Path) -> Path | None:
    """A work tree's own folder, or None if the cache is read-only, nearly full or inside that work tree."""
    try:
        os.makedirs(cache_home(), mode=0o700, exist_ok=True)
        store = Path(cache_home()).resolve() / digest(str(root))
        if store.is_relative_to(root) or shutil.disk_usage(store.parent).free < ROOM_BYTES:
            return None
        store.mkdir(exist_ok=True)
        write(store / "used", os.fsencode(root))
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
            root = os.fsdecode(used.read_bytes()) if used.is_file() else ""
            if used.parent.name != digest(root):  # only `open_store` names a folder after what it holds
                continue
            idle = now - used.stat().st_mtime
            if idle > KEPT_SECONDS or (idle > DAY and not os.path.isdir(root)):
                shutil.rmtree(used.parent, ignore_errors=True)
        for trial in store.glob(UNCAPPED_TRIALS):
            shutil.rmtree(trial, ignore_errors=True)
