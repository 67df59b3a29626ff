"""A Rust project's files, settings and tools."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from narness.api import Environment, first_line, join, last_line, run_program
from narness.languages.rust import RustLayout, modules, packages, toolchain
from narness.languages.rust.packages import Package

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class RustWorkspace(RustLayout):
    """A cargo workspace, or a package that is in none."""

    def upstream(self, others: Sequence[Self]) -> list[str]:
        # Fuzz targets need a nightly compiler and minutes of C++, so they are built only when they change.
        if "cargo-fuzz" in self.tree.text(self.path("Cargo.toml")):
            return []
        folders = {folder for package in self.packages.values() for folder in package.dependencies}
        return [other.root for other in others if not folders.isdisjoint(other.packages)]

    # Its packages

    @cached_property
    def packages(self) -> dict[str, Package]:
        """The workspace's members, by folder."""
        return packages.members(self.tree, self.root)

    def package_of(self, path: str) -> Package:
        """The package that holds a file. Outside the members, one that is not in `packages`."""
        folder = packages.package_folder(self.tree, path) or self.root
        return self.packages.get(folder) or Package(self.tree, folder, self.root)

    @cached_property
    def tracks_lock(self) -> bool:
        return self._git_says_of_lock("ls-files", "--error-unmatch")

    @cached_property
    def ignores_lock(self) -> bool:
        return self._git_says_of_lock("check-ignore")

    def _git_says_of_lock(self, *question: str) -> bool:
        return run_program(["git", *question, "Cargo.lock"], self.folder, ok=None).code == 0

    # Its modules

    def is_crate_root(self, path: str) -> bool:
        return modules.is_crate_root(self.package_of(path), path)

    def module_name(self, path: str) -> str:
        return modules.module_name(path)

    def declarations(self, path: str) -> list[tuple[str, SgNode]]:
        """The `mod` items that lead from a file up to its crate's root, each with the file that holds it."""
        return list(self._modules.declarations(self.package_of(path), path))

    @cached_property
    def _modules(self) -> modules.ModuleTree:
        return modules.ModuleTree(self.tree)

    def attributes(self, path: str) -> list[str]:
        """Those that apply to a whole file, its own and inherited, without brackets or white space."""
        nodes = [self.parse(path), *(item for _, item in self.declarations(path))]
        return [attribute for node in nodes for attribute in modules.attributes_around(node)]

    def in_test_code(self, node: SgNode) -> bool:
        """Whether a node is under `#[cfg(test)]` or in a test function, within its file."""
        return modules.marks_test(modules.attributes_around(node))

    def test_lines(self, path: str) -> set[int]:
        """The lines of a file's inline tests."""
        items = self.parse(path).find_all(any=[{"kind": "mod_item"}, {"kind": "function_item"}])
        tests = filter(self.in_test_code, items)
        return {line for item in tests for line in range(first_line(item), last_line(item) + 1)}

    def folders_of(self, path: str) -> list[str]:
        """From the repository's root, as `fuzz` can be a workspace. Those in `src` are just modules."""
        inside = self.package_of(path).relative(path)
        above = path.split("/")[:-1]
        return above[: len(above) - inside.count("/")] if inside.startswith("src/") else above

    def is_test(self, path: str) -> bool:
        if super().is_test(path) or path in self.package_of(path).declared_targets("test"):
            return True
        return self.speaks(path) and modules.marks_test(self.attributes(path))

    def needs_tests(self, path: str) -> bool:
        package = self.package_of(path)
        auxiliary = {package.build_script, *package.declared_targets("bench", "example")}
        return path not in auxiliary and super().needs_tests(path)

    # Its tools

    def tool_folders(self) -> Sequence[Path]:
        return [*super().tool_folders(), toolchain.cargo_home() / "bin"]

    def searched(self) -> str:
        return f"PATH and {toolchain.cargo_home() / 'bin'}"

    @property
    def snapshot_target(self) -> Path:
        """Cargo judges freshness by file times, so two trees that shared a folder would swap results."""
        assert self.tree.aside
        return self.tree.aside / "target" / self.root

    def environment(self) -> Environment:
        variables = {
            "PATH": os.pathsep.join(map(str, self.tool_folders())),
            "CARGO_TERM_COLOR": "never",
            "CARGO_TERM_QUIET": "false",
            "CARGO_TERM_VERBOSE": "false",
            "CARGO_TERM_PROGRESS_WHEN": "never",
        }
        if self.tree.is_snapshot:
            target = str(self.snapshot_target)
            variables |= {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target}
        return variables

    def outside_sources(self) -> list[Path]:
        needed = {folder for package in self.packages.values() for folder in package.dependencies}
        return [self.tree.home / folder for folder in sorted(needed) if folder.startswith(("/", ".."))]

    def fingerprint(self) -> object:
        home = self.tree.home
        lock = home / join(self.root, "Cargo.lock")  # git may ignore it
        return toolchain.fingerprint(home / self.root, self.find_tool("rustc"), lock)
