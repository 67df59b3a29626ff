"""The approved rules, ready to deliver and to enforce.

Parsing and vetting a thousand files would take too long for a hook, so what came of each file is cached
until it changes.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from narness import __version__
from narness.rules import folders, link
from narness.rules.entry import Entry
from narness.system import files, places, state
from narness.system.errors import Error

SETTLING_NANOSECONDS = 50_000_000  # a younger file could change again without its stamp changing
CACHED_CODE = ("catalogue.py", "likeness.py", "wording.py")  # the code that shapes what is cached


class Catalogue(NamedTuple):
    entries: list[Entry]
    troubles: list[str]  # why any file was skipped
    lapses: list[str]  # those of the troubles that may keep one of the team's rules from being enforced

    @property
    def unchecked(self) -> list[Entry]:
        """Those that only the prompt can carry."""
        return [entry for entry in self.entries if not (entry.invariant or entry.guard)]


def of_project(root: Path, *, tree: Path | None = None) -> Catalogue:
    """All that binds an agent here. `tree` is a snapshot of the project, to take the shared rules from."""
    shared, memory = of_folder((tree or root) / folders.SHARED), of_folder(state.of_project(root) / "memory")
    remembered = [entry._replace(is_memory=True) for entry in memory.entries]
    pulled, own = of_folder(link.rules_folder(root)), {entry.id for entry in shared.entries}
    teams = shared.entries + [entry for entry in pulled.entries if entry.id not in own]
    return Catalogue(
        remembered + teams, memory.troubles + shared.troubles + pulled.troubles, shared.lapses + pulled.lapses
    )


def of_folder(folder: Path) -> Catalogue:
    try:
        listed = sorted(name for name in os.listdir(folder) if name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return Catalogue([], [], [])
    except OSError as error:
        troubles = [f"cannot read {folder}: {error.strerror}"]
        return Catalogue([], troubles, troubles)
    names = [name for name in listed if name.lower().endswith(".toml")]
    strays = [
        f"{folders.SHARED}/{file.relative_to(folder)} is not read: only `.toml` files at the top are"
        for name in listed
        if name not in names
        for file in (
            [folder / name] if name.lower().endswith(".toml.txt") else (folder / name).rglob("*.toml")
        )
    ]
    settled = time.time_ns() - SETTLING_NANOSECONDS
    code = [__version__, *(files.stamp(Path(__file__).with_name(name)) for name in CACHED_CODE)]
    cache = state.State(Path(places.cache_home(), "rules", f"{files.digest(str(folder), code)}.json"))
    known = cache.read().get("files", {})
    rows: dict[str, list[Any]] = {}
    for name in names:
        stamp = list(files.stamp(f"{folder}/{name}"))
        row = known.get(name)
        rows[name] = row if row and row[0] == stamp else [stamp, *_loaded(folder / name)]
    if rows != known:
        with suppress(Error), cache.updating() as data:
            data["files"] = {name: row for name, row in rows.items() if row[0] and row[0][2] < settled}
    return Catalogue(
        [Entry(*entry) for _, entry, _, _ in rows.values() if entry],
        [*(trouble for _, _, trouble, _ in rows.values() if trouble), *strays],
        [trouble for _, _, trouble, may_bind in rows.values() if trouble and may_bind],
    )


def _loaded(file: Path) -> tuple[Entry | None, str | None, bool]:
    from narness.rules import entries, storage

    try:
        rule = storage.read(file)
        if rule.status == "draft" and file.parent.match(folders.SHARED):
            return None, f'{folders.SHARED}/{file.name} is a draft until it has `status = "approved"`', False
        return entries.of(rule), None, False
    except Error as error:
        return None, str(error), not storage.is_plainly_unapproved(file)
