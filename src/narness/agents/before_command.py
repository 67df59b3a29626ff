"""Guards, before a shell command. Nearly every command meets none, and is never parsed."""

from typing import Any

from narness.agents.events import Answer, Event
from narness.guards import sieve
from narness.rules import folders
from narness.system import configuration, places

BUILT_IN = (sieve.may_skip_hooks, sieve.may_confirm, sieve.may_remove_or_accept)


def answer(event: Event) -> Answer:
    text, root = sieve.unquoted(event.command), places.project_root(event.folder)
    files = configuration.candidates(root)
    configured = any(sieve.may_be_guarded(text, content) for content in files.values())
    ruled = [guard for guard in _of_rules(root) if sieve.may_name(text, guard["command"])]
    if not (configured or ruled or any(may(text) for may in BUILT_IN)):
        return Answer()
    from narness.guards import accepting, confirming, git_hooks, removing
    from narness.system import shell

    calls = shell.calls(event.command)
    for built_in, way in (
        (git_hooks, git_hooks.skipped_by(calls)),
        (removing, removing.attempted_by(calls, event.command)),
        (confirming, confirming.attempted_by(calls)),
        (accepting, accepting.attempted_by(calls)),
    ):
        if way:
            return _denied(event, built_in.ID, f"{way} {built_in.WHY}", built_in.FIX)
    if not (configured or ruled):
        return Answer()
    from narness.guards.configured import first_met
    from narness.system.display import printable

    guard, troubles = first_met(calls, files if configured else {}, ruled)
    if not guard:
        return Answer(trouble="".join(f"narness could not apply a guard: {printable(t)}\n" for t in troubles))
    if any(guard.id == each["id"] for each in ruled):
        from pathlib import Path

        from narness.rules import usage

        usage.count(Path(root), "caught", [guard.id])
    return _denied(event, guard.id, guard.why, guard.fix)


def _denied(event: Event, name: str, why: str, fix: str) -> Answer:
    from narness.agents.record import Record
    from narness.system.display import printable

    Record(event.session).denied(places.project_root(event.folder), name, why)
    told = f"narness denied this command, and none of it ran: {name}\n  why: {why}\n  fix: {fix}\n"
    return Answer(block=printable(told))


def _of_rules(root: str) -> list[dict[str, Any]]:
    if not folders.might_hold_rules(root):
        return []
    from pathlib import Path

    from narness.rules import catalogue

    return [entry.guard for entry in catalogue.of_project(Path(root)).entries if entry.guard]
