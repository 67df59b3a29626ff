"""pytest, run by the project's interpreter."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import MappingProxyType

from narness.api import Instrument, Skip, TestCase, Unavailable, matches
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tools.test.runner import PythonRunner, as_typed
from narness.languages.python.tools.test.runs import Entry

OWN_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
# The plugin describes failures. Drawing tracebacks is slow, and can crash Python 3.11 under threads.
WHOLE_RUN = ("--maxfail=0", "--continue-on-collection-errors", "--color=no", "--tb=no")


class Pytest(PythonRunner):
    tool = "pytest"
    hooks = ("pytest", "pytest-check")
    packages = ("pytest",)
    default = True
    shared_settings = MappingProxyType(
        {"pyproject.toml": ("tool.pytest",), "setup.cfg": ("[tool:pytest]",), "tox.ini": ("[pytest]",)}
    )
    modules = ("narness_report", "narness_pytest_uses")
    how_to_collect = (
        "name it in pytest's `python_files` or `testpaths`, see that no `-m` or `-k` deselects them, "
        "or add a `[[commands]]` entry that runs it"
    )

    def keeps_settings_in(self, path: str) -> bool:
        return matches(OWN_SETTINGS, path) or super().keeps_settings_in(path)

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        return old if matches(OWN_SETTINGS, path) else super().restore(path, old, new)

    def named(self, project: PythonProject) -> str | None:
        return None if project.suite.unittest_commands else project.pytest.path or project.declares("pytest")

    def may_be_missing(self, project: PythonProject) -> bool:
        return project.leaves_to_tasks(self.tool)

    def locate(self, project: PythonProject) -> Path | None:
        return project.interpreter if project.has_module("pytest") else None

    def version(self, job: PythonJob) -> str:
        return job.run(job.tool, "-c", "import pytest; print(pytest.__version__)").stdout

    def plan(self, job: PythonJob) -> str:
        project = job.project
        if not project.pytest.path and not any(map(project.is_test, project.sources)):
            # A workspace's root may have no code of its own, and so lacks nothing.
            raise (
                Unavailable("the project has no tests")
                if project.sources
                else Skip("no python file in scope")
            )
        return super().plan(job)

    def launches(self, job: PythonJob, instrument: Instrument) -> Iterator[tuple[str, Sequence[str]]]:
        suite = job.project.suite
        own = [*instrument.args, "-p", self.modules[0], *WHOLE_RUN]
        yield job.project.root, ["-m", "pytest", *own, *suite.pytest_options, *suite.pytest_paths]

    def identify(self, job: PythonJob, entry: Entry) -> tuple[str, str]:
        inner = entry["id"].partition("::")[2]
        file = job.argument(job.path(entry["file"]))
        return "::".join(filter(None, [file, inner])), inner.partition("[")[0]

    def own_name(self, case: TestCase) -> str:
        return case.id.partition("::")[2]

    def rerun(self, job: PythonJob, entry: Entry) -> str:
        return _command(job, self.identify(job, entry)[:1])

    def rerun_together(self, job: PythonJob, entry: Entry, files: Iterable[str]) -> str:
        return _command(job, list(map(job.argument, files)) or job.project.suite.pytest_paths)


def _command(job: PythonJob, targets: Sequence[str]) -> str:
    suite = job.project.suite
    is_left_out = job.tier and any(f"not {job.tier}" in each for each in suite.pytest.option("-m"))
    options = [*suite.pytest_options, *(["-m", ""] if is_left_out else [])]
    return as_typed(job, job.project.root, ["-m", "pytest", *options, *targets])
