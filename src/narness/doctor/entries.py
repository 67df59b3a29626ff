"""The hooks that a host's settings register."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from narness.agents.hosts.base import Host
from narness.doctor.settings import items
from narness.setup.registration import DIALECTS

CALLS_NARNESS = re.compile(r"^[^#\n]*\bnarness[\"']? +(hook|check|pre-push)\b", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    event: str
    position: tuple[int, int]  # of its group in the event's list, and of itself in the group
    matcher: str | None
    handler: dict[str, Any]

    @property
    def command(self) -> str:
        return " ".join(map(str, [_code(self.handler) or "", *items(self.handler, "args")]))

    @property
    def calls_narness(self) -> bool:
        return bool(CALLS_NARNESS.search(self.command))

    def covers(self, host: Host, tool: str) -> bool:
        if self.matcher in (None, "", "*"):
            return True
        names = [tool, "Edit", "Write"] if tool == "apply_patch" else [tool]  # Codex's aliases
        if host.name in ("claude", "codex", "copilot") and re.fullmatch(r"[\w|]+", self.matcher):
            return not set(names).isdisjoint(self.matcher.split("|"))
        try:
            return any(re.search(self.matcher, name) for name in names)
        except re.error:
            return False


@dataclass(frozen=True)
class Flaw:
    event: str | None
    why: str


def parse(host: Host, settings: dict[str, Any]) -> Iterator[Entry | Flaw]:
    events = settings.get("hooks", {})
    if not isinstance(events, dict):
        yield Flaw(None, "`hooks` is not an object")
        return
    for event, groups in events.items():
        if not isinstance(groups, list):
            yield Flaw(event, f"`hooks.{event}` is not a list")
            continue
        for index, group in enumerate(groups):
            yield from _group(event, index, _nested(group) if DIALECTS[host.name].flat else group)


def _nested(entry: Any) -> Any:
    """In a flat list, an entry is its own group."""
    if not isinstance(entry, dict):
        return entry
    return {"matcher": entry.get("matcher"), "hooks": [{"type": "command", **entry}]}


def _group(event: str, index: int, group: Any) -> Iterator[Entry | Flaw]:
    where = f"entry {index + 1} of `hooks.{event}`"
    if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
        yield Flaw(event, f"{where} is not an object with a `hooks` list")
    elif not isinstance(matcher := group.get("matcher"), str | None):
        yield Flaw(event, f"{where} has a `matcher` that is not a string")
    else:
        for place, handler in enumerate(group["hooks"]):
            if fault := _fault(handler):
                yield Flaw(event, f"{where} has a hook {fault}")
            else:
                yield Entry(event, (index, place), matcher, handler)


def _code(handler: dict[str, Any]) -> Any:
    """All keys but `command` are Copilot's."""
    return next((handler[key] for key in ("bash", "command", "exec", "powershell") if key in handler), None)


def _fault(handler: Any) -> str | None:
    if not (isinstance(handler, dict) and isinstance(handler.get("type"), str)):
        return "with no `type`"
    if handler["type"] == "command" and not isinstance(_code(handler), str):
        return "with no `command` string"
    if type(handler.get("timeout", 1)) not in (int, float):
        return "whose `timeout` is not a number"
    return None
