from pathlib import Path

from narness.api import Error
from narness.languages.rust.cargo import Cargo
from narness.languages.rust.checks import CargoBuild
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.project import RustProject

SETTINGS = ("clippy.toml", ".clippy.toml")
EVERY_TARGET = ("--all-targets", "--keep-going")
FORBIDDEN_ALLOW = "E0453"  # for one of clippy's lints, `cargo check` does not see it


class Clippy(CargoBuild):
    checkpoint = "lint"
    tool = "clippy"
    install = "rustup component add clippy"
    needs_build = True
    settings = (*CargoBuild.settings, *SETTINGS)

    def named(self, project: RustProject) -> str | None:
        packages = project.packages.values()
        manifests = (project.path("Cargo.toml") for package in packages if package.clippy_levels)
        return next(iter(project.nearest(SETTINGS)), None) or next(manifests, None)

    def locate(self, project: RustProject) -> Path | None:
        return project.find_tool("cargo-clippy")

    def diagnose(self, cargo: Cargo) -> list[Diagnostic]:
        # No `-D warnings`: other flags than the person's own would make each run rebuild after theirs.
        found = cargo.build("clippy", *EVERY_TARGET).diagnostics
        stops = [each for each in found if each.stops_build]
        if stops and all(each.is_lint for each in stops):
            # A denied lint hides every target that depends on its crate.
            found = cargo.build("clippy", *EVERY_TARGET, "--", "--cap-lints=warn").diagnostics
        faults = (each.finding for each in found if not each.is_lint and each.finding.rule != FORBIDDEN_ALLOW)
        if fault := next(faults, None):
            raise Error(f"clippy needs code that builds: {fault.path}:{fault.line}: {fault.why}")
        return found


CHECKS = [Clippy()]
