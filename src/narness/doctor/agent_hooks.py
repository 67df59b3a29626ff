"""Whether each agent's host would call narness on every event that needs it."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from narness.agents import hosts
from narness.agents.hosts.base import Host
from narness.doctor import claude, codex, copilot, entries, gemini, hermes, opencode, settings
from narness.doctor.diagnosis import Diagnosis
from narness.doctor.entries import Entry, Flaw
from narness.model.config import Config
from narness.setup import registration
from narness.setup.receipt import Receipt
from narness.system.errors import Error

# Each has `layers`, its further settings files, and `obstacles`, what in them turns hooks off.
HOST_MODULES = {"claude": claude, "codex": codex, "copilot": copilot, "gemini": gemini}


def examine(root: Path, config: Config | None) -> Iterator[Diagnosis]:
    """Without a configuration, which events are needed is unknown."""
    with_settings = [hosts.named(name) for name in hosts.NAMES if name != "opencode"]
    found = [each for host in with_settings for each in _host(host, root, config)]
    found += [*opencode.examine(root, config), *hermes.examine(root)]
    yield from found
    if not found:
        fix = f"run `narness init --agent NAME`, with one of {', '.join(hosts.AGENTS)}"
        yield Diagnosis("warning", "agents", "no-hooks", "no agent's settings call narness", fix)


def _host(host: Host, root: Path, config: Config | None) -> list[Diagnosis]:
    module, own = HOST_MODULES.get(host.name), root / host.settings
    layers = module.layers(root) if module else []
    loaded, found = _load(host, root, layers if own in layers else [*layers, own])
    ours: list[Entry] = []
    for file, table in loaded.items():
        if file.suffix == ".json":
            parsed = list(entries.parse(host, table))
            mine = [each for each in parsed if isinstance(each, Entry) and each.calls_narness]
            if mine or file == own:
                found += [
                    _malformed(host, settings.shown(file, root), f) for f in parsed if isinstance(f, Flaw)
                ]
            ours += mine
    has_plugin = host.name == "claude" and claude.has_plugin(loaded)
    if not (ours or has_plugin):
        found = [each for each in found if each.where == host.settings]
        if not found and host.name in Receipt.load(root).agents:
            why = f"`narness init` set up {host.title}'s hooks here, and they are gone"
            fix = f"run `narness init --agent {host.name}`; if that was meant, add `--uninstall`"
            return [Diagnosis("problem", host.settings, "missing-event", why, fix)]
        return found
    if config and not has_plugin:
        found += _gaps(host, ours, config, root)
    if module and (host.name in ("claude", "copilot") or _is_used_here(host)):
        try:
            found += module.obstacles(root, loaded, ours)
        except Error as error:
            found.append(_unreadable(host, str(settings.user_folder(host.name)), error))
    elif module:
        return [
            *found,
            Diagnosis("note", host.title, "host-absent", "not installed, so trust was not checked"),
        ]
    if all(each.status == "note" for each in found):
        events = ", ".join(dict.fromkeys(entry.event for entry in ours)) or "the plugin's events"
        found.append(Diagnosis("ok", host.title, "hooks", f"calls narness on {events}"))
    return found


def _is_used_here(host: Host) -> bool:
    program = registration.DIALECTS[host.name].program
    return settings.user_folder(host.name).exists() or bool(shutil.which(program))


def _load(host: Host, root: Path, files: Sequence[Path]) -> tuple[settings.Layers, list[Diagnosis]]:
    loaded, unreadable = {}, []
    for file in files:
        try:
            loaded[file] = settings.read(file)
        except Error as error:
            unreadable.append(_unreadable(host, settings.shown(file, root), error))
    return loaded, unreadable


def _unreadable(host: Host, where: str, error: Error) -> Diagnosis:
    return Diagnosis(
        "problem", where, "settings", str(error), f"correct it, so that {host.title} can load it"
    )


def _malformed(host: Host, where: str, flaw: Flaw) -> Diagnosis:
    is_vital = flaw.event in (None, *(hook.event for hook in host.hooks.values()))
    why = f"{flaw.why}, which can turn off every hook in the file"
    return Diagnosis("problem" if is_vital else "warning", where, "settings", why, "correct or remove it")


def _gaps(host: Host, ours: Sequence[Entry], config: Config, root: Path) -> Iterator[Diagnosis]:
    # Somebody who wrote the hooks by hand may have left events out on purpose.
    by_init = any(registration.is_ours(entry.handler) for entry in ours)
    status: Literal["problem", "warning"] = "problem" if by_init else "warning"
    where, fix = host.settings, f"run `narness init --agent {host.name}`"
    wanted = {event: [item] for event, item in registration.entries(host, config, root).items()}
    edited = []
    for model in entries.parse(host, {"hooks": wanted}):
        assert isinstance(model, Entry)
        event = model.event
        present = [entry for entry in ours if entry.event == event]
        tools = model.matcher.split("|") if model.matcher else []
        missed = [tool for tool in tools if not any(entry.covers(host, tool) for entry in present)]
        if not present:
            yield Diagnosis(status, where, "missing-event", f"nothing calls narness on {event}", fix)
        elif missed:
            yield Diagnosis(status, where, "matcher", f"the {event} matcher misses {', '.join(missed)}", fix)
        elif not any(_acts_like(entry, model) for entry in present):
            edited.append(event)
    if edited:
        why = f"the hook on {', '.join(edited)} is not as `narness init` writes it, so doctor did not try it"
        yield Diagnosis("warning", where, "edited-hook", why, fix)


def _acts_like(entry: Entry, model: Entry) -> bool:
    keys = ("command", "bash", "args", "async", "if", "loop_limit")
    return all(entry.handler.get(key) == model.handler.get(key) for key in keys)
