"""What keeps GitHub Copilot from running the hooks in its settings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from narness.agents.hosts.copilot import HOST
from narness.doctor import settings
from narness.doctor.diagnosis import Diagnosis
from narness.doctor.entries import Entry
from narness.system.errors import Error


def layers(root: Path) -> list[Path]:
    """Each overrides those before it."""
    shared = root / ".github/copilot"
    user = settings.user_folder("copilot") / "settings.json"
    return [user, shared / "settings.json", shared / "settings.local.json"]


def obstacles(root: Path, loaded: settings.Layers, entries: Sequence[Entry]) -> Iterator[Diagnosis]:
    own = root / HOST.settings  # its switch is for its own hooks, and overrides no other
    for group in ({own: loaded.get(own, {})}, {file: each for file, each in loaded.items() if file != own}):
        file, disabled = settings.last(group, "disableAllHooks")
        if file and disabled:
            why = "`disableAllHooks` is true, so Copilot does not run narness's hooks"
            yield Diagnosis("problem", settings.shown(file, root), "hooks-disabled", why, "remove that key")
    if not _is_trusted(root, loaded):
        why = "Copilot's CLI does not trust this folder, so it runs no hook of this project"
        fix = "start `copilot` in this folder, and trust it for future sessions"
        yield Diagnosis("warning", str(settings.user_folder("copilot")), "untrusted", why, fix)


def _is_trusted(root: Path, loaded: settings.Layers) -> bool:
    """Yes where the CLI has never run, since VS Code and the cloud agent do not ask it."""
    folder = settings.user_folder("copilot")
    try:
        state = settings.read(folder / "config.json")
    except Error:
        return True
    tables = (state, loaded.get(folder / "settings.json"))
    listed = [each for table in tables for each in settings.items(table, "trustedFolders")]
    return not state or any(root.is_relative_to(Path(str(each)).resolve()) for each in listed)
