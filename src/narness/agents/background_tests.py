"""Running the tests while the agent reads and thinks, so that its first stop has a record to select from."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from narness.agents.events import Answer, Event
from narness.gate import config, run
from narness.gate.registry import registry
from narness.gate.request import Request, Scope
from narness.system import files, places, process
from narness.system.errors import Error
from narness.system.store import open_store

LOWEST_PRIORITY = 19


def answer(event: Event) -> Answer:
    root = Path(places.project_root(event.folder))
    with suppress(Error):  # the session's introduction tells of a broken configuration
        if config.of_work_tree(root, registry()).agents.background_tests:
            process.detach([sys.executable, "-P", "-m", __name__], root, wait=0)
    return Answer()


def record(root: Path) -> None:
    """On a copy, since the agent is about to edit. Tests that the record still vouches for are left out."""
    if store := open_store(root):
        with suppress(BlockingIOError, Error), files.locked(store / "background-tests", wait=False):
            os.nice(LOWEST_PRIORITY)
            run.check(Request(root, Scope(everything=True), moment="commit", only=("test",), isolated=True))


if __name__ == "__main__":
    record(Path.cwd())
