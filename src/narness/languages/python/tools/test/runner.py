"""What running pytest and unittest have in common: a module of ours, in their process, writes the report."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence

from narness.api import (
    Instrument,
    Record,
    Runner,
    Selection,
    Skip,
    TestCase,
    Unavailable,
    decode,
    reached_by_tests,
    selection,
)
from narness.languages.python import tasks
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.suite.command import as_test_command
from narness.languages.python.tools.test import untested
from narness.languages.python.tools.test.runs import Entry, Runs


class PythonRunner(Runner[PythonProject]):
    """An instrument's `args` go to the runner, and its PYTHONPATH is added to the project's."""

    language = "python"
    modules: tuple[str, str]  # of ours: one writes the report, and one says which test is running
    how_to_collect: str  # advice for a test file that the runner passed over

    def launches(self, job: PythonJob, instrument: Instrument) -> Iterator[tuple[str, Sequence[str]]]:
        """For each process that it takes, the folder and the interpreter's arguments."""
        raise NotImplementedError

    def identify(self, job: PythonJob, entry: Entry) -> tuple[str, str]:
        """A test's id and its name."""
        raise NotImplementedError

    def own_name(self, case: TestCase) -> str:
        """By which the runner knows a test within its file."""
        return case.id

    def rerun(self, job: PythonJob, entry: Entry) -> str:
        """The command that runs one test."""
        raise NotImplementedError

    def rerun_together(self, job: PythonJob, entry: Entry, files: Iterable[str]) -> str:
        """The command that runs it among the tests of these files, or with none, in the whole suite."""
        raise NotImplementedError

    def keeps_settings_in(self, path: str) -> bool:
        return tasks.holds_commands(path)

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        """A task file counts as settings only for the commands in it that run the tests."""
        if _test_commands(path, old) != _test_commands(path, new):
            return old
        return super().restore(path, old, new) if super().keeps_settings_in(path) else new

    def reads(self, job: PythonJob) -> list[str]:
        return reached_by_tests(job)

    def inputs(self, job: PythonJob) -> object:
        return job.project.suite.summary()

    def searched(self, project: PythonProject) -> str:
        return project.searched_for_modules()

    def explain(self, job: PythonJob) -> str:
        record = self._record(job, selection(job))
        return record.explain() if record else ""

    def execute(self, job: PythonJob, selected: Selection, instrument: Instrument) -> Sequence[TestCase]:
        runs = Runs(self, job, self._record(job, selected))
        cases = runs.cases(selected, instrument)
        if not cases:
            raise self._no_tests(job, selected)
        untested.report(
            job, cases, runs.extensions, f"{self.tool} ran none of its tests; {self.how_to_collect}"
        )
        return cases

    def _record(self, job: PythonJob, selected: Selection) -> Record | None:
        from narness.languages.python.outliner import PythonOutliner

        return Record.of(self, job, selected, PythonOutliner(job.project))

    def _no_tests(self, job: PythonJob, selected: Selection) -> Skip:
        if job.tier:
            return Skip(f"no {'' if selected.everything else 'affected '}test is in the {job.tier} tier")
        if selected.everything:
            return Unavailable(f"{self.tool} found no tests")
        return Skip("the affected files hold no test")


def as_typed(job: PythonJob, folder: str, arguments: Iterable[str]) -> str:
    """A command of the project's interpreter in a folder, as it would be typed at the work tree's root."""
    project, tree = job.project, job.tree
    is_inside = job.tool.is_relative_to(tree.home)
    python = os.path.relpath(job.tool, tree.home / folder) if is_inside else str(job.tool)
    variables = {
        name: v.replace(str(tree.root), str(tree.home)) for name, v in project.suite.variables.items()
    }
    if search_path := os.pathsep.join(
        filter(None, [project.pythonpath_by_hand, variables.get("PYTHONPATH")])
    ):
        variables["PYTHONPATH"] = search_path
    assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
    command = assignments + shlex.join([python, *arguments])
    return command if folder == "." else f"cd {shlex.quote(folder)} && {command}"


def _test_commands(path: str, content: bytes | None) -> object:
    commands = map(as_test_command, tasks.commands_in(path, decode(content or b"")))
    return [(each, each.invocation and each.invocation.variables) for each in commands if each]
