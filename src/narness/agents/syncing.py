"""Keeping a linked clone in step with its workspace, in a process of its own that no hook waits long for."""

import time

from narness.agents.events import Answer, Event
from narness.rules import folders
from narness.system import places

START_SECONDS = 1.7  # with the hook's own work, the session waits two seconds at most
INTERVAL_SECONDS = 300


def answer(event: Event) -> Answer:
    if not folders.has_personal_state():
        return Answer()
    from pathlib import Path

    from narness.rules import link

    attempted = link.last_attempt(root := Path(places.project_root(event.folder)))
    if attempted.exists() and (
        event.kind == "start" or abs(time.time() - attempted.stat().st_mtime) > INTERVAL_SECONDS
    ):
        import sys

        from narness.system import process

        attempted.touch()
        command = [sys.executable, "-P", "-m", "narness", "rules", "sync", "--background"]
        process.detach(command, root, wait=START_SECONDS if event.kind == "start" else 0)
    return Answer()
