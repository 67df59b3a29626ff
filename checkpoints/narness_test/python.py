"""pytest, run by the project's interpreter with a plugin of ours that writes the report."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from narness.api import (
    Error,
    Instrument,
    Job,
    PythonProject,
    Runner,
    Selection,
    Skip,
    TestCase,
    Unavailable,
    count,
)
from narness_test.messages import shortened
from narness_test.python_bytecode import private_bytecode

PLUGIN = Path(__file__).parent / "injected/narness_report.py"
NO_TESTS = 5
NOISE = re.compile(r"[ +]*(where <(function|built-in|bound method|class|module) |Use -v to get)")


class Pytest(Runner[PythonProject]):
    """An instrument's `args` are pytest's, and its PYTHONPATH is added to the project's."""

    tool = "pytest"
    language = "python"
    install = "uv add --dev pytest (or pip install pytest, in the project's environment)"
    default = True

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
        report_file = job.temp / "report.json"
        env = {
            **instrument.env,
            **private_bytecode(job),
            "PYTHONPATH": _search_path(job, instrument),
            "NARNESS_PYTEST": str(_write_request(job, selected, report_file)),
        }
        # The plugin describes failures. Drawing tracebacks is slow, and can crash Python 3.11 under threads.
        whole_run = ["--maxfail=0", "--continue-on-collection-errors", "--color=no", "--tb=no"]
        output = job.run(
            job.tool, "-m", "pytest", *instrument.args, "-p", PLUGIN.stem, *whole_run, env=env, ok=None
        )
        output = replace(output, program=self.tool)
        report = json.loads(job.read_report(report_file, output))
        cases = [_case(job, entry) for entry in report["cases"]]
        if report["stopped"]:
            raise Error(f"pytest was cut short: {report['stopped']}")
        if report["unfinished"]:
            raise output.failure(f"ended with {count(report['unfinished'], 'test')} still to run")
        if output.code not in (0, NO_TESTS) and all(case.outcome in ("passed", "skipped") for case in cases):
            raise output.failure(f"exited {output.code}, though no test failed")
        if not cases:
            raise _no_tests(job, selected)
        return cases


def _write_request(job: Job[PythonProject], selected: Selection, report: Path) -> Path:
    """Files are left out, not named: naming one would override the project's `testpaths` and ignore lists."""
    project = job.project
    chosen = {path for path, _ in selected.chosen}
    left_out = set(filter(project.holds_tests, project.sources)) - chosen if chosen else set()
    request = {
        "report": str(report),
        "cache": str(job.scratch / "cache"),
        "folder": str(project.folder),
        "left_out": [str(job.tree.root / path) for path in left_out],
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
    shutil.copy(PLUGIN, job.temp)
    own = job.project.environment().get("PYTHONPATH", os.environ.get("PYTHONPATH"))
    return os.pathsep.join(filter(None, [own, instrument.env.get("PYTHONPATH"), str(job.temp)]))


def _case(job: Job[PythonProject], entry: dict[str, Any]) -> TestCase:
    path = job.path(entry["file"])
    inner = entry["id"].partition("::")[2]
    target = "::".join(filter(None, [job.argument(path), inner]))
    lines = entry["message"].replace(f"{job.tree.root}/", "").split("\n")
    message = "\n".join(line for line in lines if not NOISE.match(line))
    name = inner.partition("[")[0]
    return TestCase(
        target, path, name, entry["outcome"], entry["line"], shortened(message), _rerun(job, target)
    )


def _rerun(job: Job[PythonProject], target: str) -> str:
    """As it would be typed at the root of the work tree."""
    home, root = job.tree.home, job.project.root
    python = os.path.relpath(job.tool, home / root) if job.tool.is_relative_to(home) else str(job.tool)
    command = shlex.join([python, "-m", "pytest", target])
    return command if root == "." else f"cd {shlex.quote(root)} && {command}"


def _no_tests(job: Job[PythonProject], selected: Selection) -> Skip:
    if job.tier:
        return Skip(f"no {'' if selected.everything else 'affected '}test is in the {job.tier} tier")
    return (
        Unavailable("pytest found no tests")
        if selected.everything
        else Skip("the affected files hold no test")
    )


CHECKS = [Pytest()]
