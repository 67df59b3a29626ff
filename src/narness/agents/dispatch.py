"""From an event to its handler, which is imported only then."""

from importlib import import_module

from narness.agents.events import Answer, Event

HANDLERS = {
    "start": "session_start",
    "edit": "after_edit",
    "command": "before_command",
    "stop": "before_stop",
}


def answer(event: Event) -> Answer:
    """Never raises: narness's own trouble tells the person, and blocks nothing."""
    try:
        given: Answer = import_module(f"narness.agents.{HANDLERS[event.kind]}").answer(event)
    except Exception as error:
        from narness.reports.text import printable
        from narness.system.errors import Error

        cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        return Answer(trouble=f"narness could not check: {printable(cause)}\n")
    return given
