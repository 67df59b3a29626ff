"""Reading, writing and locking files."""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from narness.system import drafts
from narness.system.errors import Error
from narness.system.limits import FILE_BYTES, MB


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """Text as every part of narness sees it: no byte-order mark, and LF line ends."""
    return data.decode(encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n")


def read_bytes(file: Path | str) -> bytes:
    try:
        if os.stat(file).st_size > FILE_BYTES:
            raise Error(f"{file} is over the limit of {FILE_BYTES // MB} MB: list it under `exclude`")
        with open(file, "rb", buffering=0) as stream:
            return stream.read()
    except OSError as error:
        raise Error(f"cannot read {file}: {error.strerror}") from None


@lru_cache(maxsize=16)
def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    """The table is shared: do not change it."""
    from narness.system import parsed

    return parsed.once(_parse_toml, data, name)


def _parse_toml(data: bytes, name: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Error(f"{name} is not UTF-8 (byte {error.start}): save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise Error(f"{name} is not valid TOML: {error}") from None
    except RecursionError:
        raise Error(f"{name} is nested too deeply to be read") from None


def write(file: Path, data: bytes | Iterator[bytes], mode: int | None = None) -> None:
    """Replace a file in one step, so that neither a reader nor a crash meets half of it."""
    with drafts.replacing(file) as stream:
        if mode is not None or file.exists():
            os.fchmod(stream.fileno(), file.stat().st_mode if mode is None else mode)
        stream.writelines([data] if isinstance(data, bytes) else data)


def rewrite(file: Path, data: bytes, mode: int | None = None) -> None:
    """Write a person's file. It keeps its owner, its attributes and the links that lead to it."""
    import shutil

    file = file.resolve()
    if not file.exists():
        return write(file, data, mode)
    status = file.stat()
    if status.st_nlink == 1:
        with suppress(PermissionError), drafts.replacing(file) as stream:
            os.fchown(stream.fileno(), status.st_uid, status.st_gid)
            shutil.copystat(file, stream.name)
            os.fchmod(stream.fileno(), status.st_mode if mode is None else mode)
            stream.write(data)
            os.utime(stream.fileno())
            return None
    _overwrite(file, data)
    return None if mode is None else file.chmod(mode)


def _overwrite(file: Path, data: bytes) -> None:
    """In place, for a file that a new one cannot stand for. It is never empty meanwhile."""
    old = file.read_bytes()

    def put(content: bytes) -> None:
        with open(file, "r+b") as stream:
            stream.write(content.ljust(len(old), b"\n"))  # a kill before the cut leaves only blank lines
            stream.truncate(len(content))

    try:
        put(data)
    except BaseException:
        put(old)
        raise


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    """For a write whose failure a person must hear of. Bare `write` is for those that may fail in silence."""
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write {name}: {error.strerror}") from None


@contextmanager
def locked(file: Path, *, wait: bool = True) -> Iterator[None]:
    """Exclude other threads and processes, or raise BlockingIOError. A holder that is killed lets go."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "a") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def keep_newest(
    paths: Iterable[Path], most: int, *, size: float = float("inf"), seconds: float = float("inf")
) -> None:
    """Delete all but the newest files, as far as these fit in `size` bytes and are younger than `seconds`."""
    newest_first = sorted(((path.stat(), path) for path in paths), key=lambda pair: -pair[0].st_mtime)
    for rank, (status, path) in enumerate(newest_first):
        size -= status.st_size
        if rank >= most or size < 0 or time.time() - status.st_mtime > seconds:
            path.unlink()


def stamp(file: Path | str) -> tuple[int, ...]:
    """A value that changes whenever the file does, without reading it. Empty for a missing file."""
    try:
        status = os.stat(file)
    except OSError:
        return ()
    return (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def digest(*parts: object) -> str:
    """A short name for plain data. Sets have no stable repr: sort them first."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
