"""lefthook's configuration, read as lefthook reads it."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from narness.setup.document import Document, Table
from narness.setup.git_hooks import CALLS_NARNESS
from narness.system.git import Repository

EXTENSIONS = (".yml", ".yaml", ".json", ".jsonc", ".toml")
PREFIXES = ("", ".", ".config/")


class Job(NamedTuple):
    """One of a hook's jobs, commands or scripts."""

    name: str
    levels: tuple[Table, ...]  # the hook's settings, those of each group around it, and its own

    @property
    def own(self) -> Table:
        return self.levels[-1]

    @property
    def calls_narness(self) -> bool:
        return bool(CALLS_NARNESS.search(f"{self.own.get('run')} {self.own.get('args', '')}"))

    def gathered(self, key: str) -> list[Any]:
        return [each for level in self.levels for each in listed(level.get(key))]

    def selects(self, path: str, settings: Table) -> bool:
        """Tells whether the path passes the job's `glob`, `exclude` and `root`."""
        by_folder = settings.get("glob_matcher") == "doublestar"
        globs, excluded = self.gathered("glob"), self.gathered("exclude")
        return (
            (not globs or any(_matches(path.lower(), str(each).lower(), by_folder) for each in globs))
            and not any(_matches(path, str(each), by_folder) for each in excluded)
            and path.startswith(str(["", *self.gathered("root")][-1]).removeprefix("./"))
        )


def find(root: Path) -> Path | None:
    """Returns the main file, or the local one where that is all there is."""
    if (named := os.environ.get("LEFTHOOK_CONFIG")) and (root / named).is_file():
        return root / named
    return _first(root, "lefthook") or _first(root, "lefthook-local")


def load(repository: Repository) -> Table:
    """Merges the main file, its `extends`, the `remotes` that lefthook has fetched, and the local file."""
    root, seen = repository.root, set[Path]()
    settings = _extended(find(root), root, seen)
    for remote in map(table, listed(settings.get("remotes"))):
        name = Path(str(remote.get("git_url"))).stem + (f"-{remote['ref']}" if remote.get("ref") else "")
        for config in listed(remote.get("configs")) or ["lefthook.yml"]:
            file = repository.common_dir / "info/lefthook-remotes" / name / str(config)
            settings = _merged(settings, _extended(file, file.parent, seen))
    return table(_merged(settings, _extended(_first(root, "lefthook-local"), root, seen)))


def jobs(settings: Table, hook: str) -> Iterator[Job]:
    own = table(settings.get(hook))
    yield from _grouped(own, (own,))
    for kind in ("commands", "scripts"):
        yield from (Job(str(name), (own, table(each))) for name, each in table(own.get(kind)).items())


def table(value: Any) -> Table:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _grouped(group: Table, levels: Sequence[Table]) -> Iterator[Job]:
    for job in map(table, listed(group.get("jobs"))):
        if "group" in job:
            yield from _grouped(table(job["group"]), (*levels, job))
        else:
            yield Job(str(job.get("name", "")), (*levels, job))


def _first(root: Path, stem: str) -> Path | None:
    named = (root / f"{prefix}{stem}{extension}" for extension in EXTENSIONS for prefix in PREFIXES)
    return next(filter(Path.is_file, named), None)


def _extended(file: Path | None, folder: Path, seen: set[Path]) -> Table:
    if not (file and file.is_file()) or file in seen:
        return {}
    seen.add(file)
    settings = Document.load(file).parse()
    for pattern in listed(settings.get("extends")):
        for name in sorted(glob.glob(str(pattern), root_dir=folder, include_hidden=True)):
            settings = _merged(settings, _extended(folder / name, folder, seen))
    return settings


def _merged(old: Any, new: Any, key: str = "") -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: _merged(old.get(name), value, name) for name, value in new.items()}
    if key == "jobs" and isinstance(old, list) and isinstance(new, list):
        by_name: dict[object, Any] = {}
        for place, job in enumerate([*old, *new]):
            name = str(table(job).get("name", "")) or place
            by_name[name] = _merged(by_name.get(name), job)
        return list(by_name.values())
    return (
        new.replace("{cmd}", old) if key == "run" and isinstance(old, str) and isinstance(new, str) else new
    )


def _matches(path: str, pattern: str, by_folder: bool) -> bool:
    if found := re.search(r"\{([^{}]*)\}", pattern):
        choices = (pattern[: found.start()] + each + pattern[found.end() :] for each in found[1].split(","))
        return any(_matches(path, each, by_folder) for each in choices)
    return _matches_parts(path.split("/"), pattern.split("/")) if by_folder else fnmatchcase(path, pattern)


def _matches_parts(path: list[str], pattern: list[str]) -> bool:
    if pattern[:1] == ["**"]:
        return any(_matches_parts(path[skipped:], pattern[1:]) for skipped in range(len(path) + 1))
    if not (path and pattern):
        return path == pattern
    return fnmatchcase(path[0], pattern[0]) and _matches_parts(path[1:], pattern[1:])
