"""The one way to run a program."""

from __future__ import annotations

import json
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from narness.system.errors import Error
from narness.system.limits import MB, OUTPUT_BYTES

# `git rev-parse --local-env-vars`. With these set, a test's `git init` would damage the real repository.
GIT_LOCAL_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_COUNT",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
COMMAND_LINE_BYTES = 100_000
GRACE_SECONDS = 1

Argument = str | os.PathLike[str]
Environment = Mapping[str, str | None]  # None removes a variable


@dataclass(frozen=True)
class Output:
    """What a finished program left behind."""

    program: str
    code: int
    raw: bytes
    stderr: str

    @cached_property
    def stdout(self) -> str:
        return os.fsdecode(self.raw)

    def failure(self, what: str = "") -> Error:
        """An error to raise, quoting the end of what the program said."""
        said = (self.stderr.strip() or self.stdout.strip())[-1500:]
        what = what or (f"exited {self.code}" if self.code >= 0 else f"was ended by signal {-self.code}")
        return Error(f"{self.program} {what}: {said}" if said else f"{self.program} {what}")

    def json(self) -> Any:
        try:
            return json.loads(self.stdout)
        except ValueError:
            raise self.failure(f"exited {self.code} with no readable report") from None

    def json_lines(self) -> Iterator[Any]:
        """Each line that holds a JSON object. Other lines are the program's chatter."""
        for line in self.stdout.split("\n"):
            if line.startswith("{"):
                with suppress(ValueError):
                    yield json.loads(line)


class Leash:
    """A time limit and a stop button for one piece of work. Stopping it stops the leashes made from it."""

    def __init__(self, seconds: float = math.inf, parent: Leash | None = None) -> None:
        self.seconds = seconds
        self.parent = parent
        self.deadline = math.inf
        self.running: set[int] = parent.running if parent else set()
        self._cancelled = False

    def start(self) -> None:
        self.deadline = time.monotonic() + self.seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time spent waiting for other work does not count."""
        left, self.deadline = self.deadline - time.monotonic(), math.inf
        try:
            yield
        finally:
            self.deadline = time.monotonic() + left

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or bool(self.parent and self.parent.cancelled)

    def objection(self, grace: float = 0) -> str | None:
        if time.monotonic() > self.deadline + grace:
            return f"timed out after {self.seconds:g} s"
        return "was stopped" if self.cancelled else None


def environment(changes: Environment | None = None) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in GIT_LOCAL_VARIABLES}
    return {name: value for name, value in {**inherited, **(changes or {})}.items() if value is not None}


def run(
    args: Sequence[Argument],
    cwd: Path,
    *,
    env: Environment | None = None,
    stdin: bytes = b"",
    ok: Container[int] | None = (0,),
    merge: bool = False,
    leash: Leash | None = None,
) -> Output:
    """Run a program in a process group of its own. An exit code outside `ok` is an error."""
    program = Path(args[0]).name
    leash = leash or Leash()
    if objection := leash.objection():
        raise Error(f"{program} {objection}")
    # Files, not pipes: a daemon that the program leaves behind cannot keep narness waiting.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        source.write(stdin)
        source.seek(0)
        try:
            child = subprocess.Popen(
                args,
                cwd=cwd,
                env=environment(env),
                stdin=source,
                stdout=out,
                stderr=out if merge else err,
                start_new_session=True,
            )
        except OSError as error:
            raise Error(f"cannot start {args[0]}: {error.strerror}") from None
        if objection := _supervise(child, leash, (out, err)):
            raise Error(f"{program} {objection}")
        out.seek(0)
        err.seek(0)
        output = Output(program, child.returncode, out.read(), os.fsdecode(err.read()))
    if ok is not None and output.code not in ok:
        raise output.failure()
    return output


def detach(args: Sequence[Argument], cwd: Argument, *, wait: float, passing: Sequence[int] = ()) -> None:
    """Start a program that may outlive narness, and wait a while for it. It holds no pipe of ours."""
    null = subprocess.DEVNULL
    child = subprocess.Popen(
        args,
        cwd=cwd,
        env=environment(),
        stdin=null,
        stdout=null,
        stderr=null,
        pass_fds=passing,
        start_new_session=True,
    )
    reaper = threading.Thread(target=child.wait, daemon=True)
    reaper.start()
    reaper.join(wait)


def batches(arguments: Iterable[str]) -> Iterator[list[str]]:
    """Split arguments so that each part fits one command line."""
    batch: list[str] = []
    size = 0
    for argument in arguments:
        if size > COMMAND_LINE_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(argument)
        size += len(os.fsencode(argument)) + 9  # with its terminator and its pointer
    if batch:
        yield batch


def _supervise(child: subprocess.Popen[bytes], leash: Leash, streams: Sequence[IO[bytes]]) -> str | None:
    """Wait for the child, or end its whole group and say why."""

    def flood() -> str | None:
        size = sum(os.fstat(stream.fileno()).st_size for stream in streams)
        return f"printed more than the limit of {OUTPUT_BYTES // MB} MB" if size > OUTPUT_BYTES else None

    # Popen.wait(timeout) polls, which would add up to 50 ms to every tool.
    waiter = threading.Thread(target=child.wait, daemon=True)
    leash.running.add(child.pid)
    waiter.start()
    try:
        while True:
            waiter.join(0.05)
            if child.returncode is not None:
                return flood()
            if objection := leash.objection() or flood():
                return objection
    finally:
        if child.returncode is None:
            # Asking first lets a tool such as nextest end the groups that it made itself.
            for number in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, number)
                waiter.join(GRACE_SECONDS)
        leash.running.discard(child.pid)
