import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from narness.api import Job
from narness.languages.rust.cargo import Artifact, Cargo
from narness.languages.rust.checks import CargoBuild
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.project import RustProject
from narness.languages.rust.tools import unbuilt

CONDITION = re.compile(r"\bcfg\(([^\]]*)")
NEEDED_FEATURE = re.compile(r'(?<!not\()feature\s*=\s*"([^"]+)"')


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
        build = cargo.build("check", "--all-targets", "--keep-going")
        if off := ", ".join(sorted(set(_features_left_off(cargo.job, build.artifacts)))):
            advice = "name them in `cargo-args` under [languages.rust]"
            cargo.job.notes.append(f"code for features that are off was not checked ({off}); {advice}")
        if not any(each.stops_build for each in build.diagnostics):
            unbuilt.report(cargo, build.artifacts)
        for each in build.diagnostics:
            if each.stops_build:
                yield replace(each, finding=replace(each.finding, fatal=True))


def _features_left_off(job: Job[RustProject], built: Sequence[Artifact]) -> Iterator[str]:
    """Those that code in scope waits for."""
    enabled = {each.package: each.features for each in built}
    roots = {each.path for each in built}
    for path in job.sources:
        package = job.project.package_of(path)
        parents = job.project.declarations(path) if job.change else []  # else they are in scope too
        root = parents[-1][0] if parents else path
        needed = set() if root in roots else set(package.required_features(root))
        if package.name in enabled:
            inherited = job.project.attributes(path) if parents else []
            conditions = CONDITION.findall("]".join([job.tree.text(path), *inherited]))
            needed.update(NEEDED_FEATURE.findall(" ".join(conditions)))
        yield from needed.difference(enabled.get(package.name, ()))


CHECKS = [CargoCheck()]
