"""One event, delivered twice: by the settings and a plugin, or by a host's own hooks and Claude Code's."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from narness.agents.events import Event
from narness.agents.hosts.base import Payload
from narness.agents.session import Session
from narness.system import files

DUPLICATE_SECONDS = 10


@contextmanager
def first_delivery(event: Event, payload: Payload, route: str) -> Iterator[bool]:
    """False for a duplicate. `route` tells apart the registrations by which an event can come.

    Two stops can have equal payloads, so equality alone does not make a duplicate.
    """
    arrived = time.time()
    session = Session(event.session)
    name = files.digest(payload)
    record = session.folder / "deliveries" / name[:2]  # few enough to need no tidying
    with ExitStack() as held:
        try:
            held.enter_context(files.locked(record.with_suffix(".lock")))
        except OSError:
            session.lasting = False
        is_duplicate = False
        with suppress(OSError, ValueError, TypeError):
            last_name, last_route, last_call, finished = json.loads(record.read_bytes())
            elsewhere = last_route != route and arrived - finished < DUPLICATE_SECONDS
            is_duplicate = last_name == name and (
                arrived < finished or elsewhere or last_call == (_call(event, payload) or 0)
            )
        yield not (is_duplicate and session.lasting)
        if not is_duplicate:
            with suppress(OSError):
                files.write(record, json.dumps([name, route, _call(event, payload), time.time()]).encode())


def _call(event: Event, payload: Payload) -> str | None:
    """A tool call has an id of its own, so its edit is a duplicate while the files stay as they were."""
    return files.digest([files.stamp(path) for path, _ in event.files]) if "tool_use_id" in payload else None
