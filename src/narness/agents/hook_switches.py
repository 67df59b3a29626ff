"""An edit that switches a host's hooks off in a file that the gate never sees, since git ignores it."""

import re
from contextlib import suppress

from narness.agents.events import Answer, Event

# By the end of a file's path: the setting, as JSON has it.
SWITCHES = {
    r"/\.claude/settings(\.local)?\.json": r'"disableAllHooks"\s*:\s*true|"narness@[^"]*"\s*:\s*false',
    r"/(\.github/copilot|\.copilot)/settings(\.local)?\.json": r'"disableAllHooks"\s*:\s*true',
    r"/\.gemini/settings\.json": r'"hooksConfig"\s*:\s*\{[^{}]*"enabled"\s*:\s*false',
}


def answer(event: Event) -> Answer:
    for path, original in event.files:
        for file, switch in SWITCHES.items():
            if (
                re.search(f"{file}$", path)
                and not re.search(switch, original or "")
                and (found := re.search(switch, _text(path)))
            ):
                return _report(event, path, " ".join(found[0].split()))
    return Answer()


def _report(event: Event, path: str, setting: str) -> Answer:
    from narness.agents.record import Record
    from narness.system import places
    from narness.system.display import printable

    why = printable(f"{path} now has `{setting}`, which switches narness's hooks off")
    Record(event.session).denied(places.project_root(event.folder), "gate-weakened", why)
    fix = "remove that setting. If a hook is broken or must go, ask the person"
    return Answer(block=f"gate-weakened\n  why: {why}\n  fix: {fix}\n", notice=f"narness: {why}.\n")


def _text(path: str) -> str:
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as stream:
        return stream.read()
    return ""
