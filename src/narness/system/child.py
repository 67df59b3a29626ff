"""A program that stays running, and is spoken to through its stdin and stdout."""

import os
import select
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakSet

from narness.system import offspring
from narness.system.errors import Error
from narness.system.limits import MB, OUTPUT_BYTES
from narness.system.process import Argument, Environment, Supervisor, environment

HEAD_START_SECONDS = 1


class Child:
    """The program must exit when its stdin ends: nothing else stops it if narness is killed."""

    def __init__(self, args: Sequence[Argument], cwd: Path, env: Environment, supervisor: Supervisor) -> None:
        self.program = Path(args[0]).name
        self.supervisor = supervisor
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            args, cwd=cwd, env=environment(env), stdin=pipe, stdout=pipe, stderr=null, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        self._in, self._out = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._in, False)
        self._heard = bytearray()
        self.head_start: Callable[[], object] | None = None
        """Called when a warm process takes a call, so that the program can work while the gate plans."""
        _running.add(self)

    @property
    def leash(self) -> Supervisor:
        """The first release's name for `supervisor`."""
        return self.supervisor

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def has_spoken(self) -> bool:
        """Whether there is something to read."""
        return bool(self._heard or select.select([self._out], [], [], 0)[0])

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            if self._wait(to_write=True):
                rest = rest[os.write(self._in, rest) :]

    def read(self, size: int) -> bytes:
        while len(self._heard) < size:
            self._wait()
        data = bytes(self._heard[:size])
        del self._heard[:size]
        return data

    def read_line(self) -> bytes:
        while (end := self._heard.find(b"\n")) < 0:
            self._wait()
        return self.read(end + 1)

    def close(self) -> None:
        self.head_start = None
        offspring.signal_group(self._process.pid)
        with self._process:  # closes the pipes, and waits
            pass

    def _wait(self, *, to_write: bool = False) -> bool:
        """It listens even while it waits to write, or each side could wait for the other."""
        if objection := self.supervisor.objection():
            raise Error(f"{self.program} {objection}")
        readable, writable, _ = select.select([self._out], [self._in] * to_write, [], 0.05)
        if readable:
            if not (chunk := os.read(self._out, MB)) or len(self._heard) > OUTPUT_BYTES:
                raise Error(f"{self.program} stopped answering")
            self._heard += chunk
        return bool(writable)


_running: WeakSet[Child] = WeakSet()


def give_head_starts() -> None:
    """A program with which this goes wrong is closed, so that its next user starts another."""
    for child in list(_running):
        if child.head_start:
            child.supervisor = Supervisor(HEAD_START_SECONDS)
            child.supervisor.start()
            try:
                child.head_start()
            except Exception:
                child.close()
