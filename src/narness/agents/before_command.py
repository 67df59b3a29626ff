"""Guards, before a shell command. Nearly every command meets none, and is never parsed."""

from typing import Any

from narness.agents.events import Answer, Event
from narness.guards import sieve
from narness.rules import folders
from narness.system import configuration, places


def answer(event: Event) -> Answer:
    text, root = sieve.unquoted(event.command), places.project_root(event.folder)
    files = configuration.candidates(root)
    configured = any(sieve.may_be_guarded(text, content) for content in files.values())
    ruled = [guard for guard in _of_rules(root) if sieve.may_name(text, guard["command"])]
    if not (configured or ruled or sieve.may_skip_hooks(text) or sieve.may_confirm(text)):
        return Answer()
    from narness.guards import confirming, git_hooks, shell

    calls = shell.calls(event.command)
    if way := git_hooks.skipped_by(calls):
        return Answer(block=denial(git_hooks.ID, f"{way} {git_hooks.WHY}", git_hooks.FIX))
    if way := confirming.attempted_by(calls):
        return Answer(block=denial(confirming.ID, f"{way} {confirming.WHY}", confirming.FIX))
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
    return Answer(block=printable(denial(guard.id, guard.why, guard.fix)))


def denial(name: str, why: str, fix: str) -> str:
    return f"narness denied this command, and none of it ran: {name}\n  why: {why}\n  fix: {fix}\n"


def _of_rules(root: str) -> list[dict[str, Any]]:
    if not folders.might_hold_rules(root):
        return []
    from pathlib import Path

    from narness.rules import catalogue

    return [entry.guard for entry in catalogue.of_project(Path(root)).entries if entry.guard]
