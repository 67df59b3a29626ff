"""Merging narness's entries into a host's settings file."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from narness.agents.hosts.base import Host
from narness.setup import json_text
from narness.setup.changes import Step, Write, read
from narness.setup.json_text import Route
from narness.setup.registration import DIALECTS, Entry, default_timeouts, is_ours
from narness.system.errors import Error

FLAT_VERSION = 1
OWN_KEYS = ("command", "bash", "matcher", "loop_limit")


def parse(host: Host, text: str) -> dict[str, Any]:
    try:
        settings = json_text.parse(text, comments=DIALECTS[host.name].comments)
    except ValueError as error:
        raise Error(f"{host.settings} is not valid JSON: {error}") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise Error(f"{host.settings} must hold an object, in which `hooks` is an object")
    for hook in host.hooks.values():
        if not isinstance(settings.get("hooks", {}).get(hook.event, []), list):
            raise Error(f"{host.settings}: `hooks.{hook.event}` must be a list")
    return settings


def install(root: Path, host: Host, wanted: Mapping[str, Entry]) -> Iterator[Step]:
    dialect, before = DIALECTS[host.name], read(root / host.settings)
    text = before if before and before.strip() else "{}\n"
    wanted = _as_tuned(host, text, wanted)
    text = _without_stale(host, text, wanted)
    settings = parse(host, text)
    if dialect.flat and "version" not in settings:
        text = json_text.add(text, [], FLAT_VERSION, "version")
    if "hooks" not in settings:
        text = json_text.add(text, [], {}, "hooks")
    present = {route[1] for route, _ in _registered(settings)}
    for event, entry in wanted.items():
        if event not in settings.get("hooks", {}):
            text = json_text.add(text, ["hooks"], [entry], event)
        elif event not in present:
            text = json_text.add(text, ["hooks", event], entry)
    if text != before:
        yield Write(root / host.settings, before, text)
        yield from filter(None, [dialect.advice])
    if settings.get("disableAllHooks"):
        yield f"{host.settings} sets `disableAllHooks`: remove that, or narness never runs."
    if "narness check --fast" in text:
        yield f"{host.settings} also calls `narness check --fast`: remove it, or each edit is checked twice."


def uninstall(root: Path, host: Host) -> Iterator[Step]:
    file = root / host.settings
    before = read(file)
    if before and "narness" in before and (text := _without_stale(host, before, {})) != before:
        is_bare = "".join(text.split()) in ("{}", f'{{"version":{FLAT_VERSION}}}') and not file.is_symlink()
        yield Write(file, before, None if is_bare else text)


def _registered(settings: dict[str, Any]) -> Iterator[tuple[Route, Entry]]:
    """Each of narness's hooks, with its group's matcher."""
    for event, groups in settings.get("hooks", {}).items():
        for index, group in enumerate(groups if isinstance(groups, list) else ()):
            if is_ours(group):
                yield ["hooks", event, index], group
            elif isinstance(group, dict) and isinstance(group.get("hooks"), list):
                for position, call in enumerate(group["hooks"]):
                    if is_ours(call):
                        place: Route = ["hooks", position] if len(group["hooks"]) > 1 else []
                        yield ["hooks", event, index, *place], {**group, **call}


def _as_tuned(host: Host, text: str, wanted: Mapping[str, Entry]) -> dict[str, Entry]:
    """An entry that replaces a stale one takes over what the person set in it."""
    entries = deepcopy(dict(wanted))
    for route, registered in _registered(parse(host, text)):
        if (event := str(route[1])) in entries:
            call = next(filter(is_ours, registered.get("hooks", ())), registered)
            tuned = {key: value for key, value in call.items() if key not in OWN_KEYS}
            if tuned.get("timeout") in default_timeouts(host, event):
                del tuned["timeout"]
            entries[event].get("hooks", [entries[event]])[0].update(tuned)
    return entries


def _without_stale(host: Host, text: str, wanted: Mapping[str, Entry]) -> str:
    current = {event: _own_keys({**entry, **entry.get("hooks", [{}])[0]}) for event, entry in wanted.items()}
    for route, call in reversed(list(_registered(parse(host, text)))):
        event = str(route[1])
        if _own_keys(call) != current.get(event):
            text = json_text.remove(text, route)
            if event not in wanted and not parse(host, text)["hooks"][event]:
                text = json_text.remove(text, ["hooks", event])
            if not wanted and not parse(host, text)["hooks"]:
                text = json_text.remove(text, ["hooks"])
    return text


def _own_keys(call: Entry) -> tuple[object, ...]:
    """The rest, such as a timeout, is the person's to tune."""
    return tuple(call.get(key) for key in OWN_KEYS)
