"""pytest, run by the project's interpreter with a plugin of ours that writes the report."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from narness.api import (
    Error,
    Instrument,
    Job,
    Output,
    Runner,
    Selection,
    Skip,
    TestCase,
    Unavailable,
    count,
    matches,
    reached_by_tests,
    shortened,
)
from narness.languages.python.project import PythonProject
from narness.languages.python.tools import untested
from narness.languages.python.tools.bytecode import private_bytecode

PLUGIN = Path(__file__).parent / "injected/narness_report.py"
OWN_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
NO_TESTS = 5
RERUN_SECONDS = 5  # failed tests that took longer are not run again
ORDER = "It passed when run again alone: it depends on other tests, on coverage or on chance."
NOISE = re.compile(r"[ +]*(where <(function|built-in|bound method|class|module) |Use -v to get)")


class Pytest(Runner[PythonProject]):
    """An instrument's `args` are pytest's, and its PYTHONPATH is added to the project's."""

    tool = "pytest"
    language = "python"
    install = "uv add --dev pytest (or pip install pytest, in the project's environment)"
    default = True
    shared_settings = MappingProxyType(
        {"pyproject.toml": ("tool.pytest",), "setup.cfg": ("[tool:pytest]",), "tox.ini": ("[pytest]",)}
    )

    def keeps_settings_in(self, path: str) -> bool:
        return matches(OWN_SETTINGS, path) or super().keeps_settings_in(path)

    def reads(self, job: Job[PythonProject]) -> list[str]:
        return reached_by_tests(job)

    def named(self, project: PythonProject) -> str | None:
        return project.pytest.path or project.declares("pytest")

    def locate(self, project: PythonProject) -> Path | None:
        return project.interpreter if project.has_module("pytest") else None

    def searched(self, project: PythonProject) -> str:
        return project.searched_for_modules()

    def version(self, job: Job[PythonProject]) -> str:
        return job.run(job.tool, "-c", "import pytest; print(pytest.__version__)").stdout

    def plan(self, job: Job[PythonProject]) -> str:
        project = job.project
        if not project.pytest.path and not any(map(project.is_test, project.sources)):
            # A workspace's root may have no code of its own, and so lacks nothing.
            raise (
                Unavailable("the project has no tests")
                if project.sources
                else Skip("no python file in scope")
            )
        return super().plan(job)

    def execute(
        self, job: Job[PythonProject], selected: Selection, instrument: Instrument
    ) -> Sequence[TestCase]:
        output, report = _run(job, selected, instrument)
        cases = [_case(job, entry) for entry in report["cases"]]
        if report["stopped"]:
            raise Error(f"pytest was cut short: {report['stopped']}")
        if report["unfinished"]:
            raise output.failure(f"ended with {count(report['unfinished'], 'test')} still to run")
        if output.code not in (0, NO_TESTS) and all(case.outcome in ("passed", "skipped") for case in cases):
            raise output.failure(f"exited {output.code}, though no test failed")
        if not cases:
            raise _no_tests(job, selected)
        untested.report(job, cases, report["extensions"])
        for reads in job.temp.glob("reads-*.json"):
            job.record_reads(json.loads(reads.read_bytes()))
        is_shown = job.change is not None or not job.tree.is_snapshot  # not a run of the base, or a trial
        if is_shown and job.moment != "edit" and (dependent := _passing_alone(job, report["cases"])):
            together = _rerun(
                job, *dict.fromkeys(job.argument(case.path) for case in cases if selected.chosen)
            )
            return [
                replace(case, message=f"{case.message}\n{ORDER}", rerun=together)
                if entry["id"] in dependent
                else case
                for case, entry in zip(cases, report["cases"], strict=True)
            ]
        return cases


def _run(
    job: Job[PythonProject], selected: Selection, instrument: Instrument, only: Sequence[str] = ()
) -> tuple[Output, Any]:
    report_file = job.temp / "report.json"
    report_file.unlink(missing_ok=True)
    env = {
        **instrument.env,
        **private_bytecode(job),
        "PYTHONPATH": _search_path(job, instrument),
        "NARNESS_PYTEST": str(_write_request(job, selected, report_file, only)),
    }
    # The plugin describes failures. Drawing tracebacks is slow, and can crash Python 3.11 under threads.
    whole_run = ["--maxfail=0", "--continue-on-collection-errors", "--color=no", "--tb=no"]
    output = job.run(
        job.tool, "-m", "pytest", *instrument.args, "-p", PLUGIN.stem, *whole_run, env=env, ok=None
    )
    output = replace(output, program=Pytest.tool)
    return output, json.loads(job.read_report(report_file, output))


def _passing_alone(job: Job[PythonProject], entries: Sequence[Any]) -> set[str]:
    """The failed tests that pass without the others, so that a command to run one alone would mislead."""
    failed = [entry for entry in entries if entry["outcome"] == "failed"]
    if len(failed) in (0, len(entries)) or sum(entry["seconds"] for entry in failed) > RERUN_SECONDS:
        return set()
    files = Selection(chosen=tuple({(job.path(entry["file"]), "failed") for entry in failed}))
    with suppress(Error):
        _, report = _run(job, files, Instrument(), [entry["id"] for entry in failed])
        return {entry["id"] for entry in report["cases"] if entry["outcome"] == "passed"}
    return set()


def _write_request(job: Job[PythonProject], selected: Selection, report: Path, only: Sequence[str]) -> Path:
    """Files are left out, not named: naming one would override the project's `testpaths` and ignore lists."""
    project = job.project
    chosen = {path for path, _ in selected.chosen}
    left_out = set(filter(project.holds_tests, project.sources)) - chosen if chosen else set()
    request = {
        "report": str(report),
        "cache": str(job.scratch / "cache"),
        "folder": str(project.folder),
        "left_out": [str(job.tree.root / path) for path in left_out],
        "only": only,
        "sources": {_module_name(job, path): str(job.tree.root / path) for path in job.sources},
        "tier": job.tier,
        "failures_first": job.form == "fast",
    }
    file = job.temp / "request.json"
    file.write_text(json.dumps(request))
    return file


def _module_name(job: Job[PythonProject], path: str) -> str:
    return (
        job.argument(path)
        .removeprefix("src/")
        .removesuffix(".py")
        .removesuffix("/__init__")
        .replace("/", ".")
    )


def _search_path(job: Job[PythonProject], instrument: Instrument) -> str:
    # A copy: narness may be installed inside the work tree, from where a snapshot imports nothing.
    for module in (PLUGIN, PLUGIN.with_stem("narness_reads")):
        shutil.copy(module, job.temp)
    own = job.project.environment().get("PYTHONPATH", os.environ.get("PYTHONPATH"))
    return os.pathsep.join(filter(None, [own, instrument.env.get("PYTHONPATH"), str(job.temp)]))


def _case(job: Job[PythonProject], entry: dict[str, Any]) -> TestCase:
    path = job.path(entry["file"])
    inner = entry["id"].partition("::")[2]
    target = "::".join(filter(None, [job.argument(path), inner]))
    lines = entry["message"].replace(f"{job.tree.root}/", "").split("\n")
    message = "\n".join(line for line in lines if not NOISE.match(line))
    name = inner.partition("[")[0]
    rerun = _rerun(job, target) if entry["outcome"] in ("failed", "broken") else ""
    return TestCase(target, path, name, entry["outcome"], entry["line"], shortened(message), rerun)


def _rerun(job: Job[PythonProject], *targets: str) -> str:
    """As it would be typed at the root of the work tree."""
    project, home = job.project, job.tree.home
    python = (
        os.path.relpath(job.tool, home / project.root) if job.tool.is_relative_to(home) else str(job.tool)
    )
    is_left_out = job.tier and any(f"not {job.tier}" in each for each in project.pytest.option("-m"))
    command = shlex.join([python, "-m", "pytest", *(["-m", ""] if is_left_out else []), *targets])
    if search_path := project.pythonpath_by_hand:
        command = f"PYTHONPATH={shlex.quote(search_path)} {command}"
    return command if project.root == "." else f"cd {shlex.quote(project.root)} && {command}"


def _no_tests(job: Job[PythonProject], selected: Selection) -> Skip:
    if job.tier:
        return Skip(f"no {'' if selected.everything else 'affected '}test is in the {job.tier} tier")
    return (
        Unavailable("pytest found no tests")
        if selected.everything
        else Skip("the affected files hold no test")
    )


CHECKS = [Pytest()]
