"""Codex skips, without a word, the hooks of a project or of a form that the person has not approved."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from narness.doctor import settings
from narness.doctor.diagnosis import Diagnosis
from narness.doctor.entries import Entry
from narness.system.git import Repository

DEFAULT_TIMEOUT = 600
APPROVE = "start `codex` in this folder, and approve narness's hooks under /hooks"


def layers(root: Path) -> list[Path]:
    return [settings.user_folder("codex") / "config.toml", root / ".codex/config.toml"]


def obstacles(root: Path, loaded: settings.Layers, entries: Sequence[Entry]) -> Iterator[Diagnosis]:
    file, enabled = settings.last(loaded, "features", "hooks")
    if file and enabled is False:
        why = "`hooks = false` under [features] turns off every hook of Codex"
        yield Diagnosis("problem", settings.shown(file, root), "hooks-disabled", why, "remove that key")
    user = layers(root)[0]
    where, homes = str(user), _homes(root)
    levels = (settings.at(loaded.get(user), "projects", str(home), "trust_level") for home in homes)
    if next(filter(None, levels), None) != "trusted":
        why = "Codex does not trust this project, so it ignores .codex/hooks.json"
        yield Diagnosis("problem", where, "untrusted", why, "start `codex` in this folder, and trust it")
    states = settings.table(loaded.get(user), "hooks", "state")
    waiting = [entry.event for entry in entries if not any(_approved(entry, home, states) for home in homes)]
    if waiting:
        why = f"Codex skips hooks that are off, or not approved as they now stand: {', '.join(waiting)}"
        yield Diagnosis("problem", where, "unapproved", why, APPROVE)


def _homes(root: Path) -> list[Path]:
    """A linked worktree shares the main one's trust."""
    repository = Repository.find(root)
    return [root, repository.common_dir.parent] if repository else [root]


def _approved(entry: Entry, home: Path, states: object) -> bool:
    event = "".join(f"_{c.lower()}" if c.isupper() else c for c in entry.event).lstrip("_")
    state = settings.table(states, ":".join(map(str, [home / ".codex/hooks.json", event, *entry.position])))
    return state.get("enabled") is not False and state.get("trusted_hash") == _hash(event, entry)


def _hash(event: str, entry: Entry) -> str:
    """As Codex 0.177 computes it."""
    handler = {"timeout": DEFAULT_TIMEOUT, "async": False, **entry.handler}
    matcher = {} if entry.matcher is None else {"matcher": entry.matcher}
    identity = {"event_name": event, "hooks": [handler], **matcher}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}"
