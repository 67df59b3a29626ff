"""The warm process: it takes calls one at a time, for as long as it is of use."""

import gc
import os
import queue
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from narness.gate import kept_status, warm_checkers
from narness.system import child, syntax, temporary
from narness.system.files import keep_newest
from narness.warm import wire
from narness.warm.connection import Connection

IDLE_SECONDS = 30 * 60
MOST_PROCESSES = 6  # for one user: each may hold a type checker of some hundred MB
TICK_SECONDS = 1


class Server:
    def __init__(self, root: str, path: str, inode: int, descriptor: int, started_ns: int) -> None:
        self.root = root
        self.path = path
        self.inode = inode
        self.listener = socket.socket(fileno=descriptor)
        self.started_ns = started_ns
        self.served = 0
        self.checkers = warm_checkers.install()
        self._status = kept_status.install()
        self._calls: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        self._identity = wire.identity()
        self._git = _inode(os.path.join(root, ".git"))

    def serve(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        sys.setswitchinterval(0.0005)  # a check that is about to start a tool should not wait its turn
        threading.Thread(target=self._accept, daemon=True).start()
        try:
            self._make_room()
            self._take_calls()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            self._stop_listening()
            self.checkers.close()
            os._exit(0)  # a plugin's thread may hang

    def _take_calls(self) -> None:
        last_used = time.monotonic()
        while self._is_wanted() and time.monotonic() - last_used < IDLE_SECONDS:
            try:
                call = self._calls.get(timeout=TICK_SECONDS)
            except queue.Empty:
                continue
            child.give_head_starts()
            if (call.root, call.identity) != (self.root, self._identity) or self._is_outdated():
                return
            call.run()
            self.served += call.is_ours
            last_used = time.monotonic()
            with suppress(OSError):
                os.utime(self.path)
            self._status.follow()
            temporary.remove_abandoned()
            syntax.parse.cache_clear()
            gc.collect(1)  # now, while nobody waits

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._attend, args=[self.listener.accept()[0]], daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            kind, body = wire.receive(connection)
            if kind == "call":
                self._calls.put(call := Connection(connection, body))
                if not call.wait(TICK_SECONDS):
                    os.kill(os.getpid(), signal.SIGTERM)  # the caller was interrupted, so its tools must end
            else:
                process = {"pid": os.getpid(), "root": self.root, "calls": self.served}
                wire.send(connection, {**process, **self.checkers.status()})
                if kind == "stop":
                    os.kill(os.getpid(), signal.SIGTERM)
                    threading.Event().wait()  # the connection ends with the process, which the caller awaits

    def _is_wanted(self) -> bool:
        """Not if the work tree has gone, or another process has taken the address."""
        return _inode(self.path) == self.inode and _inode(os.path.join(self.root, ".git")) == self._git

    def _is_outdated(self) -> bool:
        """Whether narness, a plugin or the list of installed packages changed after this process began."""
        modules = (
            module
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] not in sys.stdlib_module_names
        )
        files = filter(None, (getattr(module, "__file__", None) for module in modules))
        folders = filter(os.path.isdir, sys.path)
        try:
            return any(os.stat(path).st_ctime_ns >= self.started_ns for path in (*files, *folders))
        except OSError:
            return True

    def _make_room(self) -> None:
        """A process whose socket is removed exits."""
        with suppress(OSError):
            keep_newest(filter(Path.is_socket, Path(self.path).parent.iterdir()), MOST_PROCESSES)

    def _stop_listening(self) -> None:
        if _inode(self.path) == self.inode:
            os.unlink(self.path)


def _inode(path: str) -> int | None:
    with suppress(OSError):
        return os.stat(path).st_ino
    return None
