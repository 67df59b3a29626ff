"""The folder where narness keeps what it can make again: results, snapshots and the tools' caches."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from narness.system.files import digest
from narness.system.limits import MB

DAY = 24 * 60 * 60
KEPT_SECONDS = 30 * DAY
ROOM_BYTES = 64 * MB


def cache_home() -> Path:
    return _xdg("XDG_CACHE_HOME", "~/.cache")


def state_home() -> Path:
    """For what cannot be made again, such as a session's base."""
    return _xdg("XDG_STATE_HOME", "~/.local/state")


def _xdg(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "")
    return Path(given if os.path.isabs(given) else os.path.expanduser(default), "narness")


def open_store(root: Path) -> Path | None:
    """A work tree's own folder, or None if the cache is read-only, nearly full or inside that work tree."""
    try:
        cache_home().mkdir(mode=0o700, parents=True, exist_ok=True)
        store = cache_home().resolve() / digest(str(root))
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
