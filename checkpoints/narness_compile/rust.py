from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from narness.api import Cargo, CargoBuild, Diagnostic, RustProject


class CargoCheck(CargoBuild):
    checkpoint = "compile"
    tool = "cargo-check"
    install = "rustup toolchain install stable"
    dependents = True

    def named(self, project: RustProject) -> str | None:
        return project.path("Cargo.toml")

    def locate(self, project: RustProject) -> Path | None:
        return project.find_tool("cargo")

    def diagnose(self, cargo: Cargo) -> Iterator[Diagnostic]:
        """Whatever stops the build, a denied lint included. Warnings are for lint."""
        for each in cargo.build("check", "--all-targets", "--keep-going").diagnostics:
            if each.stops_build:
                yield replace(each, finding=replace(each.finding, fatal=True))


CHECKS = [CargoCheck()]
