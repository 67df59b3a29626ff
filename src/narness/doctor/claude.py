"""What keeps Claude Code from running the hooks in its settings."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from narness.doctor import settings
from narness.doctor.diagnosis import Diagnosis
from narness.doctor.entries import Entry

SYSTEM = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
MANAGED = SYSTEM / "managed-settings.json"


def layers(root: Path) -> list[Path]:
    """Each overrides those before it."""
    user = settings.user_folder("claude") / "settings.json"
    return [user, root / ".claude/settings.json", root / ".claude/settings.local.json", MANAGED]


def has_plugin(loaded: settings.Layers) -> bool:
    plugins: dict[str, Any] = {}
    for each in loaded.values():
        plugins |= settings.table(each, "enabledPlugins")
    return any(enabled for name, enabled in plugins.items() if name.startswith("narness@"))


def obstacles(root: Path, loaded: settings.Layers, entries: Sequence[Entry]) -> Iterator[Diagnosis]:
    file, disabled = settings.last(loaded, "disableAllHooks")
    if file and disabled:
        why = "`disableAllHooks` is true, so Claude Code runs no hook of this project"
        yield Diagnosis("problem", settings.shown(file, root), "hooks-disabled", why, "remove that key")
    if entries and settings.at(loaded.get(MANAGED), "allowManagedHooksOnly"):
        why = "`allowManagedHooksOnly` is true, so Claude Code runs no hook of this project"
        fix = "ask the administrator to add narness's hooks to this file"
        yield Diagnosis("problem", str(MANAGED), "hooks-disabled", why, fix)
    if entries and has_plugin(loaded):
        why = "both the settings and the narness plugin register the hooks; narness answers each event once"
        yield Diagnosis("note", "Claude Code", "hook-twice", why)
