"""The processes that a program started: finding them, and ending them."""

import os
import signal
import stat
from collections.abc import Iterable
from contextlib import suppress

TAG = "NARNESS_RUN"  # a variable by which a process is known after it has left its process group


def signal_group(group: int, number: int = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def tagged(tag: str) -> list[int]:
    import psutil

    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if tag in process.environ().get(TAG, "").split():
                found.append(process.pid)
    return found


def end(group: int, tag: str | None) -> None:
    """Kill a program's process group and, given its tag, the processes that left that."""
    signal_group(group)
    ended: set[int] = set()
    while tag and (found := set(tagged(tag)) - ended):  # one may start another meanwhile
        ended |= found
        for pid in found:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)


def captured_bytes(pids: Iterable[int]) -> int:
    """The size of the largest nameless file that these print to, as under pytest. Only Linux tells."""
    largest = 0
    for stream in (f"/proc/{pid}/fd/{number}" for pid in pids for number in (1, 2)):
        with suppress(OSError):
            status = os.stat(stream)
            if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                largest = max(largest, status.st_size)
    return largest
