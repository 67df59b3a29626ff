"""cargo-llvm-cov instruments the build, and LLVM's own tools read what the run recorded.

`cargo llvm-cov report` reads every program that it finds in the build folder, so it is right only after a
clean build. Naming the programs keeps builds incremental and concurrent runs apart.
"""

import os
import shlex
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from narness.api import (
    Error,
    Instrument,
    Job,
    LineMeter,
    Lines,
    Measurement,
    Unavailable,
    first_line,
    last_line,
    read_lcov,
    selection,
)
from narness.languages.rust.cargo import Cargo
from narness.languages.rust.project import RustProject
from narness.languages.rust.tools.unbuilt import Unbuilt

NEVER_RUN = r"^(\w+::)*(unreachable|unimplemented)\s*!"


class LlvmCov(LineMeter[RustProject]):
    language = "rust"
    tool = "cargo-llvm-cov"
    install = "cargo install --locked cargo-llvm-cov && rustup component add llvm-tools"
    default = True

    def version(self, job: Job[RustProject]) -> str:
        return job.run(job.tool, "llvm-cov", "--version").stdout

    def plan(self, job: Job[RustProject]) -> str:
        planned = super().plan(job)
        _llvm_tools(job)
        return planned

    def instrument(self, job: Job[RustProject]) -> Instrument:
        return Instrument(env=_environment(job))

    def measure(self, job: Job[RustProject]) -> Measurement:
        tools = _llvm_tools(job)
        build = Cargo(job, selection(job), _environment(job)).build("test", "--no-run")
        programs = sorted({each.executable for each in build.artifacts if each.executable})
        if not (programs and any((job.temp / "profiles").glob("*"))):
            raise Error("the tests recorded no coverage")
        profile = job.temp / "merged.profdata"
        # A test that was killed leaves half a profile, which must not spoil the rest.
        merge = ["merge", "-sparse", "-failure-mode=all"]
        job.run(tools["LLVM_PROFDATA"], *merge, job.temp / "profiles", "-o", profile)
        options = ["-format=lcov", "-skip-functions", f"-instr-profile={profile}"]
        report = job.run(tools["LLVM_COV"], "export", *options, *(f"-object={each}" for each in programs))
        files = dict(_own_lines(job, report.stdout))
        # No test here can reach what `cfg` keeps out of the build.
        waiting = Unbuilt(job, build.artifacts).lines if job.change else {}
        return Measurement.of({**dict.fromkeys(waiting, Lines((), ())), **files})

    def executable_lines(self, job: Job[RustProject], path: str) -> set[int]:
        blocks = job.project.parse(path).find_all(
            kind="block", inside={"kind": "function_item", "stopBy": "end"}
        )
        statements = [each for block in blocks for each in block.children() if each.is_named()]
        lines = {first_line(each) for each in statements if "comment" not in each.kind()}
        return lines - job.project.test_lines(path)

    def exempt_lines(self, job: Job[RustProject], path: str) -> set[int]:
        calls = job.project.parse(path).find_all(kind="macro_invocation", regex=NEVER_RUN)
        return {line for each in calls for line in range(first_line(each), last_line(each) + 1)}


@lru_cache(maxsize=16)
def _llvm_tools(job: Job[RustProject]) -> dict[str, str]:
    """They must match rustc's LLVM, so rustup's component comes before PATH."""
    component = Path(job.run("rustc", "--print", "target-libdir").stdout.strip()).with_name("bin")
    tools = {}
    for variable, name in (("LLVM_COV", "llvm-cov"), ("LLVM_PROFDATA", "llvm-profdata")):
        installed = component / name if (component / name).exists() else job.project.find_tool(name)
        if not (found := os.environ.get(variable) or installed):
            where = f"{component} or {job.project.searched()}"
            raise Unavailable(f"{name} is not in {where}; install it with: rustup component add llvm-tools")
        tools[variable] = str(found)
    return tools


@lru_cache(maxsize=16)
def _environment(job: Job[RustProject]) -> dict[str, str]:
    # A folder of its own: instrumented builds would evict the person's.
    target = f"{job.project.environment().get('CARGO_TARGET_DIR') or job.scratch}/instrumented"
    variables = {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target, **_llvm_tools(job)}
    output = Cargo(job, selection(job), {**variables, "CARGO_LLVM_COV_SETUP": "no"}).run(
        "llvm-cov", "show-env"
    )
    if output.code:
        raise output.failure()
    shown = dict(assignment.split("=", 1) for assignment in shlex.split(output.stdout))
    return {**variables, **shown, "LLVM_PROFILE_FILE": str(job.temp / "profiles" / "%4m.profraw")}


def _own_lines(job: Job[RustProject], report: str) -> Iterator[tuple[str, Lines]]:
    project = job.project
    for file, hits in read_lcov(report).items() if "SF:" in report else ():
        path = job.path(file)
        is_own = not os.path.isabs(path) and job.tree.exists(path) and project.owns(path)
        if is_own and project.needs_tests(path):
            counted = hits.keys() - project.test_lines(path)  # tests always run, and would raise the figures
            covered = {line for line in counted if hits[line]}
            yield path, Lines(covered, counted - covered)


CHECKS = [LlvmCov()]
