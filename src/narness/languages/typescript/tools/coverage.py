"""Coverage, from the report in Istanbul's format that vitest, jest, c8 and nyc write, or from V8's data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from narness.api import (
    Error,
    Finding,
    Instrument,
    Job,
    LineMeter,
    Lines,
    Measurement,
    Skip,
    Unavailable,
    first_line,
)
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools import v8, wrappers

KEPT = "kept.json"  # the measures of changed files, with those of tests that did not have to run again


class Istanbul(LineMeter[TypeScriptProject]):
    tool = "istanbul"
    language = "typescript"
    packages = ("vitest", "@vitest/coverage-v8")
    default = True

    def locate(self, project: TypeScriptProject) -> Path | None:
        if project.suite.calls or project.suite.runner == "script":
            return project.find_tool("node")
        if runner := project.suite.runner:
            return project.find_tool(runner)
        return project.find_tool("vitest") or project.find_tool("jest")

    def plan(self, job: Job[TypeScriptProject]) -> str:
        planned = super().plan(job)
        suite = job.project.suite
        if suite.runner == "script":
            raise Unavailable(
                "coverage was not measured, since the tests run only through the project's script"
            )
        if not (job.program or suite.files or any(map(job.project.needs_tests, job.project.sources))):
            raise Skip("the project has no tests, and no source that needs one")
        if job.program and job.program.name == "vitest" and not suite.coverage_providers():
            command = job.project.install_command(["@vitest/coverage-v8"])
            raise Unavailable(f"vitest has no coverage provider; install one: {command}")
        return planned

    def instrument(self, job: Job[TypeScriptProject]) -> Instrument:
        return Instrument(env={"NARNESS_COVERAGE": str(job.temp)})

    def run(self, job: Job[TypeScriptProject]) -> Iterator[Finding]:
        yield from super().run(job)
        if job.form == "full" and job.options.total is None and job.project.suite.calls:
            yield from wrappers.judge_other_thresholds(job, lambda: _report(job, job.temp))

    def measure(self, job: Job[TypeScriptProject]) -> Measurement:
        project = job.project
        if project.suite.calls and not wrappers.measuring(project):
            return v8.measure(job, job.temp / wrappers.RAW)
        own = _report(job, job.temp)
        files = {path: _lines(entry) for path, entry in own.items()} | _kept(job)
        counts = [count for entry in own.values() for count in _hits(entry).values()]
        total = 100 * sum(map(bool, counts)) / len(counts) if counts else 0
        if project.suite.calls:
            return Measurement(files, total, wrappers.thresholds(project).get("lines"))
        threshold = json.loads((job.temp / "threshold.json").read_bytes())
        if threshold and threshold < 0:  # the number of lines that may be uncovered
            threshold = 100 * (len(counts) + threshold) / max(len(counts), 1)
        return Measurement(files, total, threshold)

    def executable_lines(self, job: Job[TypeScriptProject], path: str) -> set[int]:
        if kept := _kept(job).get(path):
            return {*kept.covered, *kept.missed}
        return set(map(first_line, v8.statements(job.project, path)))


def reported_lines(job: Job[TypeScriptProject], folder: Path) -> dict[str, Lines]:
    return {path: _lines(entry) for path, entry in _report(job, folder).items()}


def _kept(job: Job[TypeScriptProject]) -> dict[str, Lines]:
    file = job.temp / KEPT
    kept = json.loads(file.read_bytes()) if file.exists() else {}
    return {path: Lines(set(each["covered"]), set(each["missed"])) for path, each in kept.items()}


def _report(job: Job[TypeScriptProject], folder: Path) -> dict[str, Any]:
    """The entries of the project's own files."""
    try:
        report = json.loads((folder / "coverage-final.json").read_bytes())
    except FileNotFoundError:
        raise Error("the tests recorded no coverage") from None
    return {job.path(file): entry for file, entry in report.items() if job.project.owns(job.path(file))}


def _hits(entry: Any) -> dict[int, int]:
    """As Istanbul counts: a line is covered if any statement that starts on it ran."""
    hits: dict[int, int] = {}
    for key, span in entry["statementMap"].items():
        line = span["start"]["line"]
        hits[line] = max(hits.get(line, 0), entry["s"][key])
    return hits


def _lines(entry: Any) -> Lines:
    """A statement that never ran is missed on all its lines, since a change may write any of them."""
    covered = {line for line, count in _hits(entry).items() if count}
    spans = [span for key, span in entry["statementMap"].items() if not entry["s"][key]]
    missed = {line for span in spans for line in range(span["start"]["line"], span["end"]["line"] + 1)}
    return Lines(covered, missed - covered)


CHECKS = [Istanbul()]
