"""A person's own command, run as if nothing stood in between, but for its output."""

import os
import select
import signal
import subprocess
from collections.abc import Iterator, Sequence

from narness.system.limits import MB

PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
TYPED = (signal.SIGINT, signal.SIGQUIT)


class Relay:
    """Unlike a tool, it keeps narness's stdin, environment and process group. Starting may raise OSError."""

    def __init__(self, args: Sequence[str]) -> None:
        # One that came as the command starts would end narness alone. One that is ignored stays so for both.
        numbers = [each for each in (*PASSED_ON, *TYPED) if signal.getsignal(each) != signal.SIG_IGN]
        early: list[int] = []
        for number in numbers:
            signal.signal(number, lambda number, _frame: early.append(number))
        self._child = subprocess.Popen(
            args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, close_fds=False
        )
        for number in numbers:
            signal.signal(number, self._pass_on)
        for caught in early:
            self._child.send_signal(caught)

    def output(self) -> Iterator[bytes]:
        """Both streams, in order. It ends with the command, even if that leaves a daemon behind."""
        assert self._child.stdout
        pipe = self._child.stdout.fileno()
        while True:
            has_ended = self._child.poll() is not None
            if select.select([pipe], [], [], 0 if has_ended else 0.1)[0]:
                if not (chunk := os.read(pipe, MB)):
                    return
                yield chunk
            if has_ended:  # one read has emptied the pipe of all that the command wrote
                return

    def hang_up(self) -> None:
        """The reader has gone, which the command now learns as it would have."""
        assert self._child.stdout
        self._child.stdout.close()

    def code(self) -> int:
        """As a shell gives it."""
        code = self._child.wait()
        return code if code >= 0 else 128 - code

    def _pass_on(self, number: int, _frame: object) -> None:
        if not (number in TYPED and _is_in_foreground()):  # a terminal signals the whole group itself
            self._child.send_signal(number)


def _is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
