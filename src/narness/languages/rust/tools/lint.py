from dataclasses import replace
from pathlib import Path

from narness.api import Error, Finding, Job
from narness.languages.rust.cargo import Cargo
from narness.languages.rust.checks import CargoBuild
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.project import RustProject
from narness.languages.rust.tools.features import is_refusal

SETTINGS = ("clippy.toml", ".clippy.toml")
EVERY_TARGET = ("--all-targets", "--keep-going")
OFTEN_MEANT = ("clippy::approx_constant",)  # clippy denies it by default, as it does what is surely wrong
FORBIDDEN_ALLOW = "E0453"  # for one of clippy's lints, `cargo check` does not see it


class Clippy(CargoBuild):
    checkpoint = "lint"
    tool = "clippy"
    hooks = ("clippy", "cargo-clippy")
    install = "rustup component add clippy"
    needs_build = True
    purpose = "clippy"
    settings = (*CargoBuild.settings, *SETTINGS)

    def named(self, project: RustProject) -> str | None:
        packages = project.packages.values()
        manifests = (project.path("Cargo.toml") for package in packages if package.clippy_levels)
        return next(iter(project.nearest(SETTINGS)), None) or next(manifests, None)

    def locate(self, project: RustProject) -> Path | None:
        return project.find_tool("cargo-clippy")

    def diagnose(self, cargo: Cargo) -> list[Diagnostic]:
        usual = cargo.job.project.cargo_args()
        if cargo.arguments == usual:
            return self._lint(cargo)
        # The project lints with more features than it tests with, and this machine may not build those.
        try:
            return self._lint(cargo, reports_faults=True)
        except Error as error:
            if cargo.job.supervisor.objection():
                raise
            label, cargo.arguments = " ".join(cargo.arguments) or "the default features", usual
            found = self._lint(cargo)
            reason = f"clippy could not run with {label}: {str(error).splitlines()[0][:200]}"
            cargo.job.pass_over([cargo.job.project.path("Cargo.toml")], reason)
            return found

    def _lint(self, cargo: Cargo, *, reports_faults: bool = False) -> list[Diagnostic]:
        # No `-D warnings`: other flags than the person's own would make each run rebuild after theirs.
        levels = cargo.job.project.usages.of(self.purpose).levels
        found = cargo.build("clippy", *EVERY_TARGET, *(("--", *levels) if levels else ())).diagnostics
        stops = [each for each in found if each.stops_build]
        if stops and all(each.is_lint for each in stops):
            # A denied lint hides every target that depends on its crate.
            found = cargo.build("clippy", *EVERY_TARGET, "--", *levels, "--cap-lints=warn").diagnostics
        if faults := [each for each in found if not each.is_lint and each.finding.rule != FORBIDDEN_ALLOW]:
            if reports_faults and not any(map(is_refusal, faults)):
                return faults  # compile may not see them
            fault = faults[0].finding
            raise Error(f"clippy needs code that builds: {fault.path}:{fault.line}: {fault.why}")
        denied = {each.finding.rule for each in stops}
        return [
            each
            if self._blocks(cargo.job, each.finding, is_denied=each.finding.rule in denied)
            else replace(each, finding=replace(each.finding, severity="warning"))
            for each in found
        ]

    def _blocks(self, job: Job[RustProject], finding: Finding, *, is_denied: bool) -> bool:
        """Whether the project's own commands would fail on it, or else whether somebody chose clippy."""
        project, usages = job.project, job.project.usages
        if job.options.enabled:
            return True
        if not finding.rule.startswith("clippy::") and (is_denied or usages.denies_warnings):
            return True
        if usages.runs_clippy:
            is_test = not project.needs_tests(finding.path) or finding.line in project.test_lines(
                finding.path
            )
            return (is_denied or usages.denies_warnings) and (usages.lints_tests or not is_test)
        if self.named(project) or job.options.tools.get("rust"):
            return True
        return is_denied and finding.rule not in OFTEN_MEANT


CHECKS = [Clippy()]
