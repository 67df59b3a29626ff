import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from narness.api import Instrument, Job, Runner, Selection, Skip, TestCase, decode
from narness.languages.rust.cargo import Artifact, Cargo
from narness.languages.rust.project import RustProject
from narness.languages.rust.tools import libtest
from narness.languages.rust.tools.cases import rerun, target_flags, test_case
from narness.languages.rust.tools.unbuilt import BY_FEATURE, Unbuilt

NEXTEST_SETTINGS = ".config/nextest.toml"
CAPTURING = {"RUST_TEST_NOCAPTURE": None}  # or nothing would tell which test printed what


class CargoTest(Runner[RustProject]):
    language = "rust"
    tool = "cargo-test"
    hooks = ("cargo-test",)
    install = "rustup toolchain install stable"
    default = True

    def locate(self, project: RustProject) -> Path | None:
        return project.find_tool("cargo")

    def execute(
        self, job: Job[RustProject], selected: Selection, instrument: Instrument
    ) -> Sequence[TestCase]:
        cargo = Cargo(job, selected, {**CAPTURING, **instrument.env})
        only = instrument.args  # cargo's flags for some targets, and after `--` the tests' names
        build = cargo.build("test", "--no-run", *takewhile("--".__ne__, only))
        if faults := [each.finding for each in build.diagnostics if each.stops_build]:
            command = rerun(job, "--no-run")
            first = {fault.path: fault for fault in reversed(faults)}
            return [
                TestCase(path, path, "", "broken", at.line, at.why, command) for path, at in first.items()
            ]
        for path, condition in Unbuilt(job, build.artifacts).waiting() if job.change else ():
            if "feature" in condition:
                job.pass_over([path], f"the tests ran without the code under `#[{condition}]`; {BY_FEATURE}")
        names = {package.name for package in cargo.packages}
        targets = [
            each for each in build.artifacts if each.package in names and job.tier in (None, _tier(each))
        ]
        cases = []
        if programs := [each for each in targets if each.is_test]:
            cases += self.run_programs(cargo, programs, only or _flags(job, programs))
        cases += _doctests(cargo, [each for each in targets if each.kind == "lib" and not only])
        if not cases:
            raise Skip(f"no {job.tier} tests" if job.tier else "no tests")
        return cases

    def run_programs(
        self, cargo: Cargo, programs: Sequence[Artifact], flags: Sequence[str]
    ) -> list[TestCase]:
        return _cargo_test(cargo, programs, flags)


class Nextest(CargoTest):
    """Doctests still go to `cargo test`: nextest cannot run them."""

    tool = "nextest"
    install = "cargo install --locked cargo-nextest"
    default = False

    def named(self, project: RustProject) -> str | None:
        path = project.path(NEXTEST_SETTINGS)
        return path if project.tree.exists(path) else None

    def locate(self, project: RustProject) -> Path | None:
        return project.find_tool("cargo-nextest")

    def run_programs(
        self, cargo: Cargo, programs: Sequence[Artifact], flags: Sequence[str]
    ) -> list[TestCase]:
        job = cargo.job
        report, settings, failures = job.temp / "junit.xml", job.temp / "nextest.toml", job.scratch / "failed"
        settings.write_text(_profile(report, failures), encoding="utf-8")
        options = ["--no-fail-fast", "--profile=narness", f"--tool-config-file=narness:{settings}"]
        output = cargo.run("nextest", "run", *options, *cargo.flags(), *flags)
        results = list(_read_junit(job.read_report(report, output)))
        failed = [name for _, name, said in results if said is not None]
        if output.code and results and not failed:
            raise output.failure()
        failures.write_text("\n".join(failed), encoding="utf-8")
        targets = {_binary_id(each): each for each in programs}
        return [
            test_case(job, targets[binary], name, "passed" if said is None else "failed", said or "")
            for binary, name, said in sorted(results, key=lambda result: result[:2])
            if binary in targets  # the others are set-up scripts
        ]


def _tier(target: Artifact) -> str:
    if target.kind != "test":
        return "unit"
    return "e2e" if target.name.startswith("e2e") else "integration"


def _flags(job: Job[RustProject], programs: Sequence[Artifact]) -> list[str]:
    if not job.tier:
        return ["--tests"]
    return [flag for flags in sorted({tuple(target_flags(each)) for each in programs}) for flag in flags]


def _doctests(cargo: Cargo, libraries: Sequence[Artifact]) -> list[TestCase]:
    documented = [each for each in libraries if each.has_doctests]
    if len(documented) < len(libraries):  # `--doc` overrides `doctest = false`
        chosen = tuple((each.package, "has doctests") for each in documented)
        cargo = Cargo(cargo.job, Selection(chosen=chosen), cargo.env)
    return _cargo_test(cargo, documented, ["--doc"]) if documented else []


def _cargo_test(cargo: Cargo, targets: Sequence[Artifact], flags: Sequence[str]) -> list[TestCase]:
    output = cargo.run("test", "--no-fail-fast", *cargo.flags(), *flags, merge=True)
    cases = list(libtest.read(cargo.job, targets, decode(output.raw)))
    if output.code and not any(case.outcome == "failed" for case in cases):
        raise output.failure()
    if not cases and "test result: " not in output.stdout:
        raise output.failure("gave no test report")
    return cases


def _profile(report: Path, failures: Path) -> str:
    """Inherits the project's default profile, adds a report, and starts the last failures first."""
    lines = ["[profile.narness.junit]", f"path = {json.dumps(str(report), ensure_ascii=False)}"]
    with suppress(FileNotFoundError):
        names = decode(failures.read_bytes()).split("\n")
        if plain := [f"test(={name})" for name in names if name.replace("::", "").isidentifier()]:
            lines += ["[[profile.narness.overrides]]", f"filter = '{' | '.join(plain)}'", "priority = 100"]
    return "\n".join(lines)


def _binary_id(target: Artifact) -> str:
    if target.kind == "lib":
        return target.package
    return f"{target.package}::{target.name if target.kind == 'test' else f'{target.kind}/{target.name}'}"


def _read_junit(report: bytes) -> Iterator[tuple[str, str, str | None]]:
    """Each test's program, its name, and what it said if it failed."""
    from xml.etree import ElementTree

    for case in ElementTree.fromstring(report).iter("testcase"):
        if case.find("skipped") is None:
            faults = (each.text or each.get("type", "") for each in case if each.tag in ("failure", "error"))
            yield case.attrib["classname"], case.attrib["name"], next(faults, None)


CHECKS = [Nextest(), CargoTest()]
