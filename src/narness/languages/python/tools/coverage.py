"""coverage.py, started inside the test runner so that it also measures xdist's workers."""

import json
import os
import re
import shutil
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType
from typing import Any
from weakref import WeakKeyDictionary

from narness.api import Instrument, Job, LineMeter, Lines, Measurement, Skip, matches
from narness.languages.python.project import PythonProject

INJECTED = Path(__file__).parent / "injected"
OWN_SETTINGS = (".coveragerc", ".coveragerc.toml")
OWN_WAY = re.compile(r'\b(parallel|patch|concurrency|plugins|dynamic_context|core|timid)"?\s*[=:]')
PLUGIN, REPORTER = "narness_measure", "narness_measured"

_untraced: WeakKeyDictionary[Job[PythonProject], Future[Any]] = WeakKeyDictionary()


class CoveragePy(LineMeter[PythonProject]):
    tool = "coverage"
    language = "python"
    packages = ("coverage",)
    default = True
    shared_settings = MappingProxyType(
        {"pyproject.toml": ("tool.coverage",), "setup.cfg": ("[coverage:",), "tox.ini": ("[coverage:",)}
    )

    def keeps_settings_in(self, path: str) -> bool:
        return matches(OWN_SETTINGS, path) or super().keeps_settings_in(path)

    def named(self, project: PythonProject) -> str | None:
        """Settings alone may be left over from a time when the project measured coverage."""
        is_wanted = project.declares("coverage") or project.declares("pytest-cov")
        return _settings_file(project) if is_wanted else None

    def locate(self, project: PythonProject) -> Path | None:
        return project.interpreter if project.has_module("coverage") else None

    def searched(self, project: PythonProject) -> str:
        return project.searched_for_modules()

    def version(self, job: Job[PythonProject]) -> str:
        return job.run(job.tool, "-c", "import coverage; print(coverage.__version__)").stdout

    def inputs(self, job: Job[PythonProject]) -> object:
        return job.project.suite.summary()

    def plan(self, job: Job[PythonProject]) -> str:
        planned, project = super().plan(job), job.project
        if not any(map(project.holds_tests, project.sources)) and project.tested_from_above(project.sources):
            raise Skip(
                "its tests belong to the project above it, and only a project's own tests are measured"
            )
        return planned

    def instrument(self, job: Job[PythonProject]) -> Instrument:
        variables = _prepare(job)
        if job.form == "fast":  # usually nothing is traced, and then this is the whole report
            pool = ThreadPoolExecutor(1)
            _untraced[job] = pool.submit(
                _read, job, {**variables, "COVERAGE_FILE": str(job.temp / "none")}, "untraced.json"
            )
            pool.shutdown(wait=False)
        return Instrument(("-p", PLUGIN), {**variables, "PYTHONPATH": str(job.temp)})

    def measure(self, job: Job[PythonProject]) -> Measurement:
        report = _report(job)
        files = {
            job.path(file): Lines(set(covered), set(missed))
            for file, (covered, missed) in report["files"].items()
        }
        return Measurement(files, report["total"], report["unmet"])

    def executable_lines(self, job: Job[PythonProject], path: str) -> Collection[int]:
        return self.measure(job).files[path].missed


def _settings_file(project: PythonProject) -> str | None:
    if given := project.suite.pytest.option("--cov-config"):
        return project.path(given[-1])
    for name in OWN_SETTINGS:
        if project.tree.exists(project.path(name)):
            return project.path(name)
    for name in ("setup.cfg", "tox.ini"):
        if "[coverage:" in project.tree.text(project.path(name)):
            return project.path(name)
    return project.path("pyproject.toml") if project.settings_of("coverage") else None


def _measures_its_own_way(project: PythonProject, settings: str | None) -> bool:
    """Whether other processes or plugins add to the data, or the project has chosen a tracer."""
    is_table = settings and settings.endswith("pyproject.toml")
    text = json.dumps(project.settings_of("coverage")) if is_table else project.tree.text(settings or "")
    return "COVERAGE_CORE" in os.environ or bool(OWN_WAY.search(text))


def _prepare(job: Job[PythonProject]) -> dict[str, str]:
    """Put the injected code and its request in the job's folder, and return the variables that it needs."""
    project, pytest = job.project, job.project.suite.pytest
    settings = _settings_file(project)
    counted: list[str] | None = []  # the files for the total. None leaves them to the project's settings
    if job.form != "fast":
        counted = None if settings or pytest.option("--cov") else _needing_tests(job, project.sources)
    changed = job.sources if job.change else ()
    request = {
        "settings": settings and str(job.tree.root / settings),
        "source": pytest.option("--cov") or (None if settings else [str(project.folder)]),
        "branch": "--cov-branch" in pytest.words("addopts") or None,
        "fail_under": next(reversed(pytest.option("--cov-fail-under")), None),
        "changed": _needing_tests(job, changed),
        "only_changed": job.form == "fast",
        "lines_suffice": job.form == "fast" and not _measures_its_own_way(project, settings),
        "counted": counted,
    }
    if not (job.temp / "request.json").exists():
        (job.temp / "request.json").write_text(json.dumps(request))
        for module in (PLUGIN, REPORTER, "narness_functions"):
            shutil.copy(INJECTED / f"{module}.py", job.temp)
    return {"NARNESS_COVERAGE": str(job.temp / "request.json"), "COVERAGE_FILE": str(job.temp / ".coverage")}


def _needing_tests(job: Job[PythonProject], paths: Collection[str]) -> list[str]:
    return [str(job.tree.root / path) for path in paths if job.project.needs_tests(path)]


def _report(job: Job[PythonProject]) -> Any:
    file = job.temp / "report.json"
    if file.exists():
        return json.loads(file.read_bytes())
    if job in _untraced and not any(job.temp.glob(".coverage.*")):
        return _untraced[job].result()
    return _read(job, _prepare(job), file.name)


def _read(job: Job[PythonProject], variables: dict[str, str], name: str) -> Any:
    output = job.run(job.tool, job.temp / f"{REPORTER}.py", job.temp / name, env=variables)
    return json.loads(job.read_report(job.temp / name, output))


CHECKS = [CoveragePy()]
