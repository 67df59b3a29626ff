"""Cargo's packages and workspaces, read from the manifests: `cargo metadata` is too slow for every edit."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from glob import glob
from typing import Any

from narness.api import Error, Tree, folders_above, join, within

MANIFEST = "Cargo.toml"
TARGET_FOLDERS = {"bin": "src/bin", "test": "tests", "bench": "benches", "example": "examples"}
Table = Mapping[str, Any]


@dataclass(eq=False)
class Package:
    tree: Tree
    folder: str
    root: str  # its workspace's folder

    @cached_property
    def manifest(self) -> Table:
        return read_manifest(self.tree, self.folder)

    @cached_property
    def workspace(self) -> Table:
        return table(read_manifest(self.tree, self.root), "workspace")

    @property
    def name(self) -> str:
        return str(table(self.manifest, "package").get("name", ""))

    @property
    def edition(self) -> str:
        # Cargo's default is 2015, but an unreadable manifest must not turn `async` into a syntax error.
        edition = table(self.manifest, "package").get("edition", "2015" if self.name else "2021")
        inherited = isinstance(edition, dict)
        return str(table(self.workspace, "package").get("edition", "2015") if inherited else edition)

    @property
    def clippy_levels(self) -> Table:
        inherited = table(self.manifest, "lints").get("workspace")
        return table(self.workspace if inherited else self.manifest, "lints", "clippy")

    def has_feature(self, name: str) -> bool:
        return name.removeprefix(f"{self.name}/") in table(self.manifest, "features")

    @cached_property
    def dependencies(self) -> set[str]:
        """The folders of the packages that it depends on by path."""
        folders = set()
        patches = table(read_manifest(self.tree, self.root), "patch").values()
        for name, source in self._requirements():
            candidates = [(self.folder, source), *((self.root, table(patch, name)) for patch in patches)]
            if source.get("workspace"):
                candidates.append((self.root, table(self.workspace, "dependencies", name)))
            folders |= {join(origin, str(entry["path"])) for origin, entry in candidates if "path" in entry}
        return folders

    def declared_targets(self, *kinds: str) -> set[str]:
        """The root files that the manifest names for targets of these kinds."""
        entries = (entry for kind in kinds for entry in self._targets(kind))
        return {join(self.folder, str(entry["path"])) for entry in entries if "path" in entry}

    def required_features(self, root: str) -> Iterator[str]:
        """Those without which cargo leaves out the target that has this root file."""
        for kind, folder in TARGET_FOLDERS.items():
            for entry in self._targets(kind):
                stem = f"{folder}/{entry.get('name')}"
                usual = [f"{stem}.rs", f"{stem}/main.rs"]
                if kind == "bin" and entry.get("name") == self.name:
                    usual.append("src/main.rs")
                files = [str(entry["path"])] if "path" in entry else usual
                features = entry.get("required-features")
                if isinstance(features, list) and any(join(self.folder, file) == root for file in files):
                    yield from map(str, features)

    @property
    def build_script(self) -> str:
        named = table(self.manifest, "package").get("build")
        return join(self.folder, named if isinstance(named, str) else "build.rs")

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/")

    def _targets(self, kind: str) -> list[Table]:
        entries = self.manifest.get(kind, [])
        return [table(entry) for entry in (entries if isinstance(entries, list) else [entries])]

    def _requirements(self) -> Iterator[tuple[str, Table]]:
        for platform in (self.manifest, *table(self.manifest, "target").values()):
            for kind in ("dependencies", "dev-dependencies", "build-dependencies"):
                for name in table(platform, kind):
                    yield name, table(platform, kind, name)


def table(data: object, *keys: str) -> Table:
    """A nested table. Empty if it is missing or is something else, which cargo reports."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def read_manifest(tree: Tree, folder: str) -> Table:
    try:
        return tree.toml(join(folder, MANIFEST))
    except Error:
        return {}  # cargo says what is wrong with it, and where


def package_folder(tree: Tree, path: str) -> str | None:
    return next((folder for folder in folders_above(path) if tree.exists(join(folder, MANIFEST))), None)


def workspace_root(tree: Tree, folder: str) -> str:
    """Cargo's own search, from a package's folder."""
    named = table(read_manifest(tree, folder), "package").get("workspace")
    if isinstance(named, str) and not join(folder, named).startswith(("..", "/")):
        return join(folder, named)
    for above in folders_above(join(folder, MANIFEST)):
        manifest = read_manifest(tree, above)
        if "workspace" in manifest and not _excludes(manifest, above, folder):
            return above
    return folder


def members(tree: Tree, root: str) -> dict[str, Package]:
    """A workspace's packages by folder: those that it lists, and those that they reach by path."""
    pending = [root]
    for pattern in _listed(read_manifest(tree, root), "members"):
        pending += [join(root, found) for found in glob(pattern, root_dir=tree.root / root, recursive=True)]
    found: dict[str, Package] = {}
    while pending:
        package = Package(tree, pending.pop(), root)
        inside = not (os.path.isabs(package.folder) or package.folder.startswith(".."))
        is_new = inside and package.folder not in found
        if is_new and package.name and workspace_root(tree, package.folder) == root:
            found[package.folder] = package
            pending += package.dependencies
    return dict(sorted(found.items()))


def _excludes(manifest: Table, root: str, folder: str) -> bool:
    def covers(key: str) -> bool:
        return any(within(folder, join(root, entry)) for entry in _listed(manifest, key) if entry != ".")

    return covers("exclude") and not covers("members")


def _listed(manifest: Table, key: str) -> list[str]:
    entries = table(manifest, "workspace").get(key)
    return [str(entry) for entry in entries] if isinstance(entries, list) else []
