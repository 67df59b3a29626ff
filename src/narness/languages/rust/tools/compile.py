from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from narness.languages.rust.cargo import Cargo
from narness.languages.rust.checks import CargoBuild
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.project import RustProject
from narness.languages.rust.tools.features import compile_with_features
from narness.languages.rust.tools.unbuilt import Unbuilt


class CargoCheck(CargoBuild):
    checkpoint = "compile"
    tool = "cargo-check"
    hooks = ("cargo-check",)
    install = "rustup toolchain install stable"
    dependents = True

    def named(self, project: RustProject) -> str | None:
        return project.path("Cargo.toml")

    def locate(self, project: RustProject) -> Path | None:
        return project.find_tool("cargo")

    def diagnose(self, cargo: Cargo) -> Iterator[Diagnostic]:
        """Whatever stops the build, a denied lint included. Warnings are for lint."""
        build = cargo.build("check", "--all-targets", "--keep-going")
        for each in build.diagnostics:
            if each.stops_build:
                yield replace(each, finding=replace(each.finding, fatal=True))
        if not any(each.stops_build for each in build.diagnostics):
            unbuilt = Unbuilt(cargo.job, build.artifacts)
            found = compile_with_features(cargo, unbuilt, build.artifacts)
            by_place = {(each.finding.path, each.finding.line, each.finding.column): each for each in found}
            yield from by_place.values()
            unbuilt.report()


CHECKS = [CargoCheck()]
