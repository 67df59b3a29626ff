"""Which packages a change can affect, and why."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from typing import TYPE_CHECKING

from narness.api import Selection, add_dependent_packages, is_plain_prose
from narness.languages.rust.packages import MANIFEST
from narness.languages.rust.usage import FEATURES

if TYPE_CHECKING:
    from narness.languages.rust.project import RustProject

WORKSPACE_FILES = ("Cargo.lock", "rust-toolchain", "rust-toolchain.toml", "clippy.toml", ".clippy.toml")
LEAF_FOLDERS = ("tests/", "benches/", "examples/")  # no other package can depend on these


def of_build(project: RustProject, paths: Collection[str], *, dependents: bool) -> Selection:
    if reason := _widening(project, paths):
        return Selection(everything=reason)
    chosen: dict[str, str] = {}
    exporting: list[str] = []
    for path, reason in _compiled(project, paths).items():
        package = project.package_of(path)
        if package.folder not in project.packages:
            return Selection(everything=f"{path} is in no member of the workspace")
        chosen.setdefault(package.folder, reason)
        if dependents and not package.relative(path).startswith(LEAF_FOLDERS):
            exporting.append(package.folder)

    def users(folder: str) -> list[tuple[str, str, bool]]:
        members = project.packages
        return [
            (each.folder, f"depends on {members[folder].name}", True)
            for each in members.values()
            if folder in each.dependencies
        ]

    add_dependent_packages(chosen, exporting, users)
    if chosen and (argument := _workspace_argument(project, chosen)):
        return Selection(everything=f"`{argument}` among cargo's arguments concerns other packages")
    return Selection(chosen=tuple((project.packages[folder].name, why) for folder, why in chosen.items()))


def of_tests(project: RustProject, paths: Collection[str]) -> Selection:
    built = of_build(project, paths, dependents=True)
    data = (path for path in paths if not (_is_code(path) or is_plain_prose(project, path)))
    if not built.everything and (unplaced := next(data, None)):
        return Selection(everything=f"any test may read {unplaced}")
    return built


def _widening(project: RustProject, paths: Collection[str]) -> str | None:
    for path in paths:
        name = posixpath.basename(path)
        if name in WORKSPACE_FILES or ".cargo" in path.split("/") or path == project.path(MANIFEST):
            return f"{path} concerns every package"
        if name == MANIFEST and not project.tree.exists(path):
            return f"{path} is gone"
    return None


def _workspace_argument(project: RustProject, folders: Collection[str]) -> str | None:
    """One that cargo may refuse for these packages alone: an exclusion, or a feature that they lack."""
    if project.settings.excludes_packages:
        return "--exclude"
    lists = FEATURES.findall("\n".join([*project.cargo_args(), *project.cargo_args("clippy")]))
    for name in " ".join(lists).replace(",", " ").split():
        if not any(project.packages[folder].has_feature(name) for folder in folders):
            return name
    return None


def _compiled(project: RustProject, paths: Collection[str]) -> dict[str, str]:
    """The code among the paths, and the code that names one of the rest, as `include_str!` does."""
    found = {path: f"holds {path}" for path in paths if _is_code(path)}
    if others := {posixpath.basename(path): path for path in paths if path not in found}:
        for source in project.sources:
            text = project.tree.text(source)
            if named := next((path for name, path in others.items() if f'{name}"' in text), None):
                found.setdefault(source, f"{source} names {named}")
    return found


def _is_code(path: str) -> bool:
    return path.endswith(".rs") or posixpath.basename(path) == MANIFEST
