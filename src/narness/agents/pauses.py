"""A stop at which the agent only waits for its background tasks, so that its work is half done.

A command such as a server never ends, and would pause every stop. So a command counts only until the
person's next prompt.
"""

import os
from contextlib import suppress

from narness.agents.events import Answer, Event
from narness.system import sessions

AWAITED, OUTLIVED = "awaited", "outlived"  # in a session's folder: a file for each command
NOTICE = "narness has not judged the agent's work yet, since background tasks are still running.\n"
WAKE_UP = "<task-notification>"  # begins a prompt that the host makes when a task has news


def answer(event: Event) -> Answer:
    """At a prompt."""
    if event.session and not event.agent and not event.prompt.lstrip().startswith(WAKE_UP):
        folder = sessions.folder(event.session)
        with suppress(OSError):
            for name in os.listdir(os.path.join(folder, AWAITED)):
                os.renames(os.path.join(folder, AWAITED, name), os.path.join(folder, OUTLIVED, name))
    return Answer()


def is_pause(event: Event) -> bool:
    folder = sessions.folder(event.session)
    commands = [sessions.name_for(task.id) for task in event.running if task.is_command]
    awaited = [name for name in commands if not os.path.exists(os.path.join(folder, OUTLIVED, name))]
    with suppress(OSError):
        for name in awaited if event.session else ():
            os.makedirs(os.path.join(folder, AWAITED), exist_ok=True)
            with open(os.path.join(folder, AWAITED, name), "wb"):
                pass
    return bool(awaited) or len(commands) < len(event.running)
