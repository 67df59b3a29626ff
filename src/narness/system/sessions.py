"""Where an agent's session keeps its state. The hook before each shell command imports this."""

import hashlib
import os
import stat
from contextlib import suppress

from narness.system import places


def usual_home() -> str:
    return os.path.join(places.state_home(), "sessions")


def home() -> str:
    """A private temporary folder, if the state folder cannot be written, as in some sandboxes."""
    usual = existing = usual_home()
    while not os.path.lexists(existing):
        existing = os.path.dirname(existing)
    if os.path.isdir(existing) and os.access(existing, os.W_OK):
        return usual
    spare = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"narness-sessions-{name_for(usual)}")
    with suppress(OSError):
        os.makedirs(spare, mode=0o700, exist_ok=True)
        status = os.lstat(spare)
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077:
            return spare
    return usual


def folder(session: str) -> str:
    """It goes when the session has long been unused."""
    return os.path.join(home(), name_for(session))


def name_for(text: str) -> str:
    """As `files.digest`, which is slower to import."""
    return hashlib.sha256(ascii((text,)).encode()).hexdigest()[:24]
