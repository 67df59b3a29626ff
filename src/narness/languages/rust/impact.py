"""Which packages a change can affect, and why."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from narness.languages.rust.packages import MANIFEST
from narness.model.project import Selection

if TYPE_CHECKING:
    from narness.languages.rust.project import RustProject

WORKSPACE_FILES = ("Cargo.lock", "rust-toolchain", "rust-toolchain.toml", "clippy.toml", ".clippy.toml")
LEAF_FOLDERS = ("tests/", "benches/", "examples/")  # no other package can depend on these
FEATURES = re.compile(r"^(?:--features|-F)[=\n]?(.+)", re.M)  # among arguments, one to a line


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
    for folder in exporting:  # grows as it is read
        for package in project.packages.values():
            if folder in package.dependencies and package.folder not in exporting:
                chosen.setdefault(package.folder, f"depends on {project.packages[folder].name}")
                exporting.append(package.folder)
    if chosen and (argument := _workspace_argument(project, chosen)):
        return Selection(everything=f"`{argument}` in cargo-args concerns other packages")
    return Selection(chosen=tuple((project.packages[folder].name, why) for folder, why in chosen.items()))


def of_tests(project: RustProject, paths: Collection[str]) -> Selection:
    built = of_build(project, paths, dependents=True)
    data = (path for path in paths if not (_is_code(path) or _is_prose(project, path)))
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
    lists = FEATURES.findall("\n".join(project.settings.cargo_args))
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


def _is_prose(project: RustProject, path: str) -> bool:
    readable = path.endswith(".md") or posixpath.basename(path).startswith(("LICENSE", "COPYING"))
    return readable and not project.is_test(path)
