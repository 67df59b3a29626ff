"""Rust. Every run loads this module, and only a run that meets Rust loads the others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from narness.api import CiSteps, Project, Tree

if TYPE_CHECKING:
    from narness.api import AnyCheck


class RustLayout(Project):
    implementation = "narness.languages.rust.project:RustProject"
    language = "rust"
    suffixes = (".rs",)
    manifests = ("Cargo.toml",)
    lock_files = ("Cargo.lock",)
    signs_of_use = ("Cargo.lock", "target")
    inherited = (".cargo", "rust-toolchain*", "*rustfmt.toml", "*clippy.toml")
    comment_kinds = ("line_comment", "block_comment")
    checker_settings = MappingProxyType({r"Cargo\.toml": r"(workspace\.)?lints\.", r"\.?clippy\.toml": ""})
    check_commands = "cargo (test|clippy|check)"
    built_in_rules = ("no-unwrap", "no-panic", "undocumented-unsafe")

    @dataclass(frozen=True)
    class Settings(Project.Settings):
        cargo_args: tuple[str, ...] = ()  # for every build, such as "--all-features"

        @property
        def excludes_packages(self) -> bool:
            return any(arg.startswith("--exclude") for arg in self.cargo_args)

    settings: Settings

    @classmethod
    def ci_installation(cls, projects: Mapping[Any, Sequence["AnyCheck"]]) -> Iterable[CiSteps]:
        from narness.languages.rust import ci

        return ci.installation(projects)

    @classmethod
    def root_of(cls, tree: Tree, folder: str) -> str | None:
        if not (nearest := super().root_of(tree, folder)):
            return None
        from narness.languages.rust import packages

        return packages.workspace_root(tree, nearest)

    @classmethod
    def needs_snapshot(cls, tree: Tree, root: str) -> bool:
        """For a build folder of its own, where the work trees would share one."""
        from narness.languages.rust import toolchain

        shared = toolchain.target_folder(tree.home / root)
        return bool(shared and not shared.is_relative_to(tree.home))


LANGUAGE = RustLayout
