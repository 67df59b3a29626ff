"""Filling a new build folder with copies of the dependencies that a work tree has built.

Cargo still judges each copy by its own fingerprint, and builds whatever is missing or stale. It judges
packages that have a path by file times alone, so those are never copied.
"""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from narness.api import Error, Supervisor, run_program, stamp
from narness.languages.rust.toolchain import cargo_home

PROFILE = "debug"
CACHE_TAG = "CACHEDIR.TAG"
MOST_BYTES = 2 << 30
UNIT_HASH = re.compile(r"-([0-9a-f]{16})(?=\.|$)")


@dataclass(frozen=True)
class Unit:
    """One compilation, or one run of a build script."""

    package: str
    records: list[Path]  # cargo's fingerprint
    outputs: list[Path]


def seed(target: Path, cargo: Path, workspaces: Iterable[Path], supervisor: Supervisor) -> None:
    """From the first workspace that has a build.

    Only into a new folder: a copy may not fit a dependency that was built here before it.
    """
    if (target / PROFILE).exists():
        return
    draft = target / "seed"
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError, Error):  # cargo builds them instead
        builds = (_build_folder(cargo, each, supervisor) for each in workspaces)
        if not (source := next(filter(Path.exists, builds), None)):
            return
        draft.mkdir(parents=True)
        room = min(MOST_BYTES, shutil.disk_usage(draft).free // 10)
        for unit in _downloaded(source):
            room -= sum(file.stat().st_size for file in unit.outputs)
            if room < 0 or supervisor.objection():
                break
            _copy(unit, source, draft)
        draft.rename(target / PROFILE)
    shutil.rmtree(draft, ignore_errors=True)


def seed_linked(target: Path, cargo: Path, main: Path, supervisor: Supervisor) -> None:
    """Start a linked work tree's own `target` from the main checkout's."""
    with suppress(OSError):
        tag = (main / target.name / CACHE_TAG).read_bytes()
        target.mkdir()  # of two runs at once, one fails here
        (target / CACHE_TAG).write_bytes(tag)  # cargo marks only a folder that it made itself
        seed(target, cargo, [main], supervisor)


def _build_folder(cargo: Path, workspace: Path, supervisor: Supervisor) -> Path:
    asked = [str(cargo), "metadata", "--no-deps", "--offline", "--format-version=1"]
    layout = run_program(asked, workspace, supervisor=supervisor).json()
    return Path(layout.get("build_directory") or layout["target_directory"], PROFILE)


def _downloaded(source: Path) -> list[Unit]:
    """The units of packages from a registry or from git, newest first."""
    outputs: defaultdict[str, list[Path]] = defaultdict(list)
    for entry in (*source.glob("deps/*"), *source.glob("build/*")):
        if found := UNIT_HASH.search(entry.name):
            outputs[found[1]] += _files(entry)
    folders = sorted(source.glob(".fingerprint/*-*"), key=os.path.getmtime, reverse=True)
    names = (folder.name.rpartition("-") for folder in folders)
    units = [
        Unit(package, _files(folder), outputs[key])
        for folder, (package, _, key) in zip(folders, names, strict=True)
    ]
    origins = defaultdict(set)
    for unit in units:
        for file in unit.outputs:
            if file.suffix == ".d" and UNIT_HASH.search(file.name):
                origins[unit.package].add(_is_downloaded(file))
    return [unit for unit in units if origins[unit.package] == {True}]


def _files(entry: Path) -> list[Path]:
    """With the folders: cargo expects a build script's `out` even when it is empty."""
    return [entry, *entry.rglob("*")] if entry.is_dir() else [entry]


def _is_downloaded(dep_info: Path) -> bool:
    sources = os.fsdecode(dep_info.read_bytes()).partition(": ")[2].replace("\\ ", " ")
    return sources.startswith(tuple(f"{cargo_home()}/{store}/" for store in ("registry", "git")))


def _copy(unit: Unit, source: Path, draft: Path) -> None:
    if any(_leads_back(file, source) for file in unit.outputs):
        return
    before = list(map(stamp, unit.records))
    for file in (*unit.records, *unit.outputs):
        copy = draft / file.relative_to(source)
        (copy if file.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
        if file.is_file():
            shutil.copy2(file, copy)
    if list(map(stamp, unit.records)) != before:  # somebody's cargo is at work on it
        shutil.rmtree(draft / unit.records[0].relative_to(source))


def _leads_back(file: Path, source: Path) -> bool:
    """Whether a build script left a link, or a text such as a makefile, that points into the old folder."""
    if file.is_symlink():
        return True
    if file.relative_to(source).parts[2:3] != ("out",) or not file.is_file():
        return False
    content = file.read_bytes()
    return b"\0" not in content and os.fsencode(source) in content
