"""One command, run in the warm process as it would have run in its caller's."""

import io
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from narness import cli
from narness.cli import hook
from narness.gate.warm_checkers import Declined
from narness.system import stdin
from narness.warm import wire


class Connection:
    def __init__(self, connection: socket.socket, body: dict[str, Any]) -> None:
        self.root: str = body["root"]
        self.identity: object = body["identity"]
        self.is_ours = True  # False for an event that its caller wrongly took for an edit here
        self._body = body
        self._connection = connection
        self._speaking = threading.Lock()
        self._finished = threading.Event()

    def wait(self, pulse: float) -> bool:
        """Tell the caller that this process lives, until the call ends. False if the caller went first."""
        while not self._finished.wait(pulse):
            try:
                self._say("busy")
            except OSError:
                return self._finished.is_set()
        return True

    def run(self) -> None:
        out, err = (
            io.TextIOWrapper(io.BytesIO(), errors="backslashreplace", write_through=True) for _ in range(2)
        )
        try:
            with self._as_the_caller(), redirect_stdout(out), redirect_stderr(err):
                argv = self._body["argv"][1:]
                self.is_ours = not self._body.get("guessed") or hook.is_edit_in(self.root, argv[1:])
                code = cli.run(argv) if self.is_ours else None
            said = (out.buffer.getvalue(), err.buffer.getvalue())
            reply: tuple[object, ...] = ("done", code, *said) if self.is_ours else ("misdirected",)
        except (Declined, SystemExit):  # the latter is bad usage, or --help
            reply = ("declined",)
        with suppress(OSError):
            self._say(*reply)
        self._finished.set()

    @contextmanager
    def _as_the_caller(self) -> Iterator[None]:
        env = {**self._body["env"], "NARNESS_WARM": "0"}
        if env != dict(os.environ):
            os.environ.clear()
            os.environ.update(env)
            tempfile.tempdir = None
        os.umask(self._body["umask"])
        sys.argv = self._body["argv"]
        stdin.replace(self._read_stdin)
        with chdir(self._body["cwd"]):
            yield

    def _read_stdin(self, wait: float) -> bytes:
        self._say("stdin", wait)
        return bytes(wire.receive(self._connection))

    def _say(self, *message: object) -> None:
        with self._speaking:
            wire.send(self._connection, message)
