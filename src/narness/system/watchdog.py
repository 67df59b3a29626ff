"""A process that ends a run's tools and removes its temporary folder, if narness is killed before it can.

It learns of the kill when its stdin ends.
"""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from narness.system import offspring, temporary

# Nearly always it is ended while it waits, so it loads nothing until then.
PROGRAM = f"""
import sys
news = sys.stdin.readlines()
import site
site.main()
from {__name__} import clean_up
clean_up(sys.argv[1], news)
"""


class Watchdog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Called before each tool, so that a run that starts none pays nothing."""
        with self._lock, suppress(OSError):
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", PROGRAM, self._folder],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    @contextmanager
    def watching(self, group: int, tag: str | None) -> Iterator[None]:
        self._tell(group, tag, True)
        try:
            yield
        finally:
            self._tell(group, tag, False)

    def close(self) -> None:
        with self._lock:
            if self._process:
                with self._process:  # closes the pipe, and waits
                    self._process.kill()
            self._process = None

    def _tell(self, *news: object) -> None:
        with self._lock, suppress(OSError):
            if self._process and self._process.stdin:
                self._process.stdin.write(f"{json.dumps(news)}\n".encode())


def clean_up(folder: str, news: list[str]) -> None:
    tools: dict[tuple[int, str | None], bool] = {}
    for group, tag, is_running in map(json.loads, news):
        tools[group, tag] = is_running
    for (group, tag), is_running in tools.items():
        if is_running:
            offspring.end(group, tag)
    time.sleep(0.1)  # for the tools to be gone, and narness's lock with it
    temporary.remove_if_abandoned(Path(folder))
