"""What keeps Gemini CLI from running the hooks in its settings."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from narness.doctor import settings
from narness.doctor.diagnosis import Diagnosis
from narness.doctor.entries import Entry

SYSTEM = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


def layers(root: Path) -> list[Path]:
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or SYSTEM / "settings.json")
    return [settings.user_folder("gemini") / "settings.json", root / ".gemini/settings.json", system]


def obstacles(root: Path, loaded: settings.Layers, entries: Sequence[Entry]) -> Iterator[Diagnosis]:
    file, enabled = settings.last(loaded, "hooksConfig", "enabled")
    if file and enabled is False:
        why = "`hooksConfig.enabled` is false, so Gemini CLI runs no hook"
        yield Diagnosis("problem", settings.shown(file, root), "hooks-disabled", why, "remove that key")
    names = [entry.handler.get("name") or entry.command for entry in entries]
    for file, each in loaded.items():
        if off := [str(name) for name in settings.items(each, "hooksConfig", "disabled") if name in names]:
            why = f"`hooksConfig.disabled` lists {', '.join(off)}"
            fix = "take narness's hooks off that list"
            yield Diagnosis("problem", settings.shown(file, root), "hooks-disabled", why, fix)
    default = settings.user_folder("gemini") / "trustedFolders.json"
    folders = Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or default)
    if _asks_for_trust(root, loaded) and not _trusted(root, folders):
        why = "Gemini CLI does not trust this folder, so it ignores .gemini/settings.json"
        fix = "start `gemini` in this folder, and trust it (/permissions)"
        yield Diagnosis("problem", str(folders), "untrusted", why, fix)


def _asks_for_trust(root: Path, loaded: settings.Layers) -> bool:
    outside = {file: each for file, each in loaded.items() if file != root / ".gemini/settings.json"}
    _, enabled = settings.last(outside, "security", "folderTrust", "enabled")
    return enabled is not False and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true"


def _trusted(root: Path, file: Path) -> bool:
    """The longest rule that holds the folder decides."""
    for path, level in sorted(settings.read(file).items(), key=lambda rule: -len(rule[0])):
        folder = Path(path).parent if level == "TRUST_PARENT" else Path(path)
        if root.is_relative_to(folder.resolve()):
            return level in ("TRUST_FOLDER", "TRUST_PARENT")
    return False
