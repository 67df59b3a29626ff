"""unittest and Django's runner, through the project's own command."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from narness.api import Instrument, Unavailable
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tools.test.runner import PythonRunner, as_typed
from narness.languages.python.tools.test.runs import Entry


class Unittest(PythonRunner):
    """Of an instrument's `args` it takes `-p MODULE`, and calls that module's `finish()` after the run."""

    tool = "unittest"
    modules = ("narness_unittest", "narness_unittest_uses")
    how_to_collect = "give it a name and a place that the project's test command finds"

    def hinted(self, project: PythonProject) -> str | None:
        commands = project.suite.unittest_commands
        return commands[0].source or commands[0].script or "its tests" if commands else None

    def locate(self, project: PythonProject) -> Path | None:
        return project.interpreter

    def plan(self, job: PythonJob) -> str:
        project = job.project
        planned = super().plan(job)
        if any(each.is_django for each in project.suite.for_unittest()) and not project.has_module("django"):
            raise Unavailable(f"Django is not installed (looked in {self.searched(project)})")
        return planned

    def launches(self, job: PythonJob, instrument: Instrument) -> Iterator[tuple[str, Sequence[str]]]:
        for command in job.project.suite.for_unittest():
            words = [*command.words, *(["--noinput"] if command.is_django else [])]
            yield command.folder, [*command.python_options, "-m", self.modules[0], *instrument.args, *words]

    def identify(self, job: PythonJob, entry: Entry) -> tuple[str, str]:
        return entry["id"] or job.path(entry["file"]), entry["name"]

    def rerun(self, job: PythonJob, entry: Entry) -> str:
        """`-k` keeps the command's own way of finding tests. A script of the project's may not take it."""
        command = job.project.suite.for_unittest()[entry["launch"]]
        takes_filter = entry["name"] and (command.is_django or not command.script)
        only = ["-k", entry["id"]] if takes_filter else []
        return as_typed(job, command.folder, [*command.python_options, *command.words, *only])

    def rerun_together(self, job: PythonJob, entry: Entry, files: Iterable[str]) -> str:
        return self.rerun(job, {**entry, "name": ""})
