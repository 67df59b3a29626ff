"""Where a warm process listens, and how messages travel. The client imports this, so it is spare."""

import _socket
import marshal
import os
import stat
import sys
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ADDRESS_BYTES = 100  # of a socket's path, on the least generous system


def address(root: str) -> str:
    """Raises OSError unless its folder is this user's alone: whoever can connect can run programs."""
    name = f"narness-{os.getuid()}/{zlib.crc32(os.fsencode(root)):08x}"
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    usable = (
        os.path.isabs(runtime) and len(os.fsencode(runtime + name)) < ADDRESS_BYTES and os.path.isdir(runtime)
    )
    path = os.path.join(runtime if usable else "/tmp", name)
    folder = os.path.dirname(path)
    if not os.path.lexists(folder):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return path


def identity() -> tuple[str | None, ...]:
    """Equal for two processes that load the same narness and the same plugins, and decode alike."""
    return (sys.prefix, sys.version, __file__, os.environ.get("PYTHONPATH"), sys.getfilesystemencoding())


def connect(path: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


def send(connection: _socket.socket, message: "Any") -> None:
    data = marshal.dumps(message)
    connection.sendall(len(data).to_bytes(8) + data)


def receive(connection: _socket.socket) -> "Any":
    return marshal.loads(_exactly(connection, int.from_bytes(_exactly(connection, 8))))


def _exactly(connection: _socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (chunk := connection.recv(min(size - len(data), 1 << 20))):
            raise ConnectionResetError
        data += chunk
    return data
