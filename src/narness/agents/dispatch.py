"""From an event to its handlers, which are imported only then."""

from importlib import import_module

from narness.agents.events import Answer, Event, Kind

# Each handler of an opt-in feature first decides, with hardly an import, whether it has anything to do.
HANDLERS: dict[Kind, tuple[str, ...]] = {
    "start": ("session_start", "background_tests", "syncing", "team_rules", "trimming", "terse_mode"),
    "subagent": ("team_rules", "trimming", "terse_mode"),
    "prompt": ("pauses", "syncing", "listening", "team_rules", "terse_mode"),
    "read": ("team_rules", "trimming"),
    "edit": ("after_edit", "hook_switches", "team_rules"),
    "command": ("before_command", "activity", "syncing"),
    "output": ("trimming",),
    "stop": ("before_stop",),
}


def answer(event: Event) -> Answer:
    """Never raises: narness's own trouble tells the person, and blocks nothing."""
    joined = Answer()
    for handler in HANDLERS[event.kind]:
        joined = joined.followed_by(_answer(handler, event))
    return joined


def _answer(handler: str, event: Event) -> Answer:
    try:
        given: Answer = import_module(f"narness.agents.{handler}").answer(event)
    except Exception as error:
        from narness.system.display import printable
        from narness.system.errors import Error

        cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        return Answer(trouble=f"narness could not check: {printable(cause)}\n")
    return given
