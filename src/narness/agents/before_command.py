"""Guards, before a shell command. Nearly every command meets none, and is never parsed."""

from narness.agents.events import Answer, Event
from narness.agents.guards import sieve


def answer(event: Event) -> Answer:
    text = sieve.unquoted(event.command)
    files = sieve.configuration(event.folder)
    suspect = sieve.may_skip_hooks(text)
    guarded = any(sieve.may_be_guarded(text, content) for content in files.values())
    if not (suspect or guarded):
        return Answer()
    from narness.agents.guards import git_hooks, shell

    calls = shell.calls(event.command)
    if way := git_hooks.skipped_by(calls):
        return Answer(block=denial(git_hooks.ID, f"{way} {git_hooks.WHY}", git_hooks.FIX))
    if not guarded:
        return Answer()
    from narness.agents.guards import configured
    from narness.reports.text import printable

    guard, troubles = configured.first_met(calls, files)
    if guard:
        return Answer(block=printable(denial(guard.id, guard.why, guard.fix)))
    return Answer(trouble="".join(f"narness could not apply a guard: {printable(t)}\n" for t in troubles))


def denial(name: str, why: str, fix: str) -> str:
    return f"narness denied this command, and none of it ran: {name}\n  why: {why}\n  fix: {fix}\n"
