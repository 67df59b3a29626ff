"""The one way to run a program."""

from __future__ import annotations

import json
import math
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from narness.system import debug, offspring
from narness.system.errors import Error
from narness.system.limits import MB, OUTPUT_BYTES

if TYPE_CHECKING:
    from narness.system.watchdog import Watchdog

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
CENSUS_SECONDS = 0.5  # between two searches for the processes that tests have started
WAITS_FOR_LOCK = re.compile(r"\b(waiting (?:for|to acquire) .*\block\b.*)\s*\Z", re.I)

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


class Supervisor:
    """A time limit and a stop button for one piece of work. Stopping it stops those made from it."""

    def __init__(self, seconds: float = math.inf, parent: Supervisor | None = None) -> None:
        self.seconds = seconds
        self.parent = parent
        self.watchdog: Watchdog | None = parent.watchdog if parent else None
        self.waits: dict[str, float] = {}  # the locks that its tools say they wait for, with the seconds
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

    def note_wait(self, lock: str, seconds: float) -> None:
        self.waits[lock] = self.waits.get(lock, 0) + seconds
        if self.parent:
            self.parent.note_wait(lock, seconds)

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
    """The person's variables, without those that git sets for its hooks."""
    inherited = _inherited(tuple(vars(os.environ)["_data"].items()))  # decoding them takes ten times as long
    return {name: value for name, value in {**inherited, **(changes or {})}.items() if value is not None}


@lru_cache(maxsize=1)
def _inherited(state: object) -> dict[str, str]:
    dropped = GIT_LOCAL_VARIABLES | _about_the_commit()
    return {name: value for name, value in os.environ.items() if name not in dropped}


def _about_the_commit() -> set[str]:
    """These would sign a test's own commits. Whoever sets an author by hand sets a committer too."""
    parts = ("NAME", "EMAIL", "DATE") if "GIT_INDEX_FILE" in os.environ else ()
    return {f"GIT_AUTHOR_{part}" for part in parts if f"GIT_COMMITTER_{part}" not in os.environ}


def run(
    args: Sequence[Argument],
    cwd: Path,
    *,
    env: Environment | None = None,
    stdin: bytes = b"",
    ok: Container[int] | None = (0,),
    merge: bool = False,
    supervisor: Supervisor | None = None,
    runs_tests: bool = False,
) -> Output:
    """Run a program in a process group of its own, which ends with it. An exit code outside `ok` is an error.

    A tool may keep a daemon in another group, as a compiler's cache does, unless it `runs_tests`.
    """
    program = Path(args[0]).name
    supervisor = supervisor or Supervisor()
    if objection := supervisor.objection():
        raise Error(f"{program} {objection}")
    variables, tag = environment(env), os.urandom(8).hex() if runs_tests else None
    if tag:  # beside any earlier one, since the tests may run narness
        variables[offspring.TAG] = f"{variables.get(offspring.TAG, '')} {tag}".lstrip()
    if supervisor.watchdog:
        supervisor.watchdog.start()
    # Files, not pipes: a daemon that the program leaves behind cannot keep narness waiting.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        source.write(stdin)
        source.seek(0)
        try:
            child = subprocess.Popen(
                args,
                cwd=cwd,
                env=variables,
                stdin=source,
                stdout=out,
                stderr=out if merge else err,
                start_new_session=True,
            )
        except OSError as error:
            raise Error(f"cannot start {args[0]}: {error.strerror}") from None
        with (
            debug.command(args, cwd),
            supervisor.watchdog.watching(child.pid, tag) if supervisor.watchdog else nullcontext(),
        ):
            if objection := _supervise(child, supervisor, tag, [out] if merge else [out, err]):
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


def _supervise(
    child: subprocess.Popen[bytes], supervisor: Supervisor, tag: str | None, streams: Sequence[IO[bytes]]
) -> str | None:
    """Wait for the child, or end it and say why. `streams` ends with the one that takes its stderr."""
    family, looked = [child.pid], time.monotonic()
    counted = looked

    def flood() -> str | None:
        size = sum(os.fstat(stream.fileno()).st_size for stream in streams)
        if max(size, offspring.captured_bytes(family) if tag else 0) > OUTPUT_BYTES:
            return f"printed more than the limit of {OUTPUT_BYTES // MB} MB"
        return None

    # Popen.wait(timeout) polls, which would add up to 50 ms to every tool.
    waiter = threading.Thread(target=child.wait, daemon=True)
    supervisor.running.add(child.pid)
    waiter.start()
    try:
        while True:
            waiter.join(0.05)
            if child.returncode is not None:
                return flood()
            before, looked = looked, time.monotonic()
            if tag and looked - counted > CENSUS_SECONDS:
                family, counted = offspring.tagged(tag), looked
            if lock := _awaited_lock(streams[-1]):
                supervisor.note_wait(lock, looked - before)
            if objection := supervisor.objection() or flood():
                return f"{objection}, {lock}" if lock else objection
    finally:
        if child.returncode is None:
            # Asking first lets a tool such as nextest end the groups that it made itself.
            offspring.signal_group(child.pid, signal.SIGTERM)
            waiter.join(GRACE_SECONDS)
        offspring.end(child.pid, tag)
        waiter.join(GRACE_SECONDS)
        supervisor.running.discard(child.pid)


def _awaited_lock(stream: IO[bytes]) -> str | None:
    """A program's last words, if they say that it waits for a lock."""
    end = os.pread(stream.fileno(), 200, max(os.fstat(stream.fileno()).st_size - 200, 0))
    found = WAITS_FOR_LOCK.search(os.fsdecode(end))
    return found[1].strip() if found else None


run_program = run  # its name in `narness.api`
