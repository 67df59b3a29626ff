"""Handing a command to the warm process. Whatever goes wrong, the caller just runs the command itself."""

import _socket
import os
import sys

from narness.system import places, stdin
from narness.warm import wire

SILENCE_SECONDS = 5  # a live process speaks every second
# How the hosts' events name the tools that edit. Any other edit is forwarded too, once it has been parsed.
EDITING = (
    b'"Edit" "Write" "MultiEdit" "StrReplace" "apply_patch" "write_file" "replace" "edit" "write"'
    b' "create_file" _in_file" _into_file"'
).split()

_declined: set[str] = set()  # the work trees whose process has left this command to its caller


def forward_if_an_edit(argv: list[str]) -> int | None:
    """Loading a JSON parser would double this client's time, so it guesses, and the process makes sure."""
    if len(argv) != 3 or os.environ.get("NARNESS_WARM") == "0":
        return None
    event = stdin.read(stdin.PATIENCE_SECONDS)
    return forward(argv, guessed=True) if any(name in event for name in EDITING) else None


def forward(argv: list[str], *, start_in: str | None = None, guessed: bool = False) -> int | None:
    """The command's exit code, or None if it is still to be run. `start_in` starts a process if need be."""
    wish = os.environ.get("NARNESS_WARM")
    # A terminal gets live progress, and a path such as /dev/stdout means something only to this process.
    if (
        wish == "0"
        or os.isatty(2)
        or any("/dev/" in word for word in argv)
        or os.environ.get("NARNESS_DEBUG", "0") not in ("", "0")
    ):
        return None
    path = None
    try:
        if not (root := places.work_tree(os.path.realpath(start_in or "."))) or root in _declined:
            return None
        path = wire.address(root)
        try:
            connection = wire.connect(path)
        except (FileNotFoundError, ConnectionRefusedError):
            is_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
            if guessed or (wish != "1" and (not start_in or is_ci)):
                return None
            connection = _start(root, path)
        try:
            return _converse(connection, root, argv, guessed)
        finally:
            connection.close()
    except TimeoutError:
        if path and os.path.exists(path):
            os.unlink(path)  # it is frozen: spare the next call this wait
    except (OSError, EOFError, ValueError):
        pass
    return None


def _converse(connection: _socket.socket, root: str, argv: list[str], guessed: bool) -> int | None:
    connection.settimeout(SILENCE_SECONDS)
    umask = os.umask(0o077)
    os.umask(umask)
    call = {"argv": [sys.argv[0], *argv], "cwd": os.getcwd(), "env": dict(os.environ), "umask": umask}
    wire.send(connection, ("call", {**call, "root": root, "identity": wire.identity(), "guessed": guessed}))
    while True:
        kind, *rest = wire.receive(connection)
        if kind == "stdin":
            wire.send(connection, stdin.read(*rest))
        elif kind == "misdirected":
            return None
        elif kind == "declined":
            _declined.add(root)
            return None
        elif kind == "done":
            code, out, err = rest
            sys.stdout.buffer.write(out)
            sys.stderr.buffer.write(err)
            return int(code)


def _start(root: str, path: str) -> _socket.socket:
    """The socket is made here and handed over, so there is no wait for the process to come up."""
    from narness.system import process

    listener, draft = _socket.socket(_socket.AF_UNIX), f"{path}.{os.getpid()}"
    try:
        listener.bind(draft)
        os.chmod(draft, 0o600)
        listener.listen(64)
        connection = wire.connect(draft)
        inode = os.stat(draft).st_ino
        os.replace(draft, path)
        command = [sys.executable, "-P", "-m", "narness.warm", root, path, str(inode), str(listener.fileno())]
        process.detach(command, "/", wait=SILENCE_SECONDS, passing=[listener.fileno()])
    finally:
        listener.close()
    return connection
