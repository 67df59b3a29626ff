"""Full outputs, kept for a few days where only their owner can read them."""

import hashlib
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from narness.system import files, places
from narness.system.limits import MB

KEPT_SECONDS = 3 * 24 * 60 * 60
MOST_BYTES = 512 * MB
MOST_FILES = 500


def folder() -> str:
    return os.path.join(places.state_home(), "outputs")


def path_for(data: BinaryIO) -> Path:
    """Named after its content, so that one output always gives one result."""
    data.seek(0)
    name = hashlib.file_digest(data, "sha256").hexdigest()[:16]  # type: ignore[call-overload]
    return Path(folder(), f"{name}.txt")


def save(data: BinaryIO, file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    data.seek(0)
    files.write(file, iter(partial(data.read, MB), b""), mode=0o600)
    with suppress(OSError):  # another process is tidying too
        files.keep_newest(Path(folder()).iterdir(), MOST_FILES, size=MOST_BYTES, seconds=KEPT_SECONDS)
