"""What running pytest and unittest have in common: a module of ours, in their process, writes the report."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from narness.api import (
    Error,
    Instrument,
    Job,
    Observed,
    Output,
    Record,
    Runner,
    Selection,
    Skip,
    TestCase,
    Unavailable,
    count,
    decode,
    reached_by_tests,
    selection,
    shortened,
)
from narness.languages.python import tasks
from narness.languages.python.project import PythonProject
from narness.languages.python.relocation import STARTUP
from narness.languages.python.suite.command import understood
from narness.languages.python.tools.test import untested
from narness.languages.python.tools.test.bytecode import private_bytecode
from narness.languages.python.tools.test.request import INJECTED, RECORDING, read_uses, write_request

RED = ("failed", "broken")
NO_TESTS = 5
RERUN_SECONDS = 5  # failed tests that took longer are not run again
ORDER = "It passed when run again alone: it depends on other tests or on chance."
NOISE = re.compile(r"[ +]*(where <(function|built-in|bound method|class|module) |Use -v to get)")

PythonJob = Job[PythonProject]
Entry = dict[str, Any]  # one test in the report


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
        record = self._record(job, selected)
        cases, extensions = self._cases(job, selected, instrument, record)
        if not cases:
            raise self._no_tests(job, selected)
        untested.report(job, cases, extensions, f"{self.tool} ran none of its tests; {self.how_to_collect}")
        return cases

    def _record(self, job: PythonJob, selected: Selection) -> Record | None:
        from narness.languages.python.outliner import PythonOutliner

        return Record.of(self, job, selected, PythonOutliner(job.project))

    def _cases(
        self, job: PythonJob, selected: Selection, instrument: Instrument, record: Record | None
    ) -> tuple[list[TestCase], dict[str, str]]:
        if record and not record.selected:
            return record.complete([], Observed()), {}
        try:
            entries, extensions = self._entries(
                job, record.selected if record else selected, instrument, record=record
            )
        except Error:
            if not record or job.supervisor.objection():
                raise
            return self._unrecorded(job, selected, instrument, record, {})
        for reads in job.temp.glob("reads-*.json"):
            job.record_reads(json.loads(reads.read_bytes()))
        is_shown = job.change is not None or not job.tree.is_snapshot  # not a run of the base, or a trial
        alone = self._outcomes_alone(job, entries) if is_shown and job.moment != "edit" else {}
        if record and (doubted := self._passing_unrecorded(job, entries, alone, record)):
            return self._unrecorded(job, selected, instrument, record, doubted)
        cases = [self._case(job, entry) for entry in entries]
        files = dict.fromkeys(case.path for case in cases if selected.chosen)
        for index, (case, entry) in enumerate(zip(cases, entries, strict=True)):
            if alone.get(entry["id"]) == "passed":
                together = self.rerun_together(job, entry, files)
                cases[index] = replace(case, message=f"{case.message}\n{ORDER}", rerun=together)
            elif entry["id"] in alone:
                cases[index] = replace(case, fails_unmeasured=True)
        if record and all(entry["id"] for entry in entries):  # else nothing could be collected
            by_id = {entry["id"]: case for case, entry in zip(cases, entries, strict=True)}
            cases = record.complete(cases, read_uses(job, by_id))
        return cases, extensions

    def _passing_unrecorded(
        self, job: PythonJob, entries: Sequence[Entry], alone: Mapping[str, str], record: Record
    ) -> dict[str, str]:
        """The failed tests that pass in their whole files, without probes, each with its file."""
        partial = {case.path for case in record.reused}
        failed = {each["id"]: job.path(each["file"]) for each in entries if each["outcome"] in RED}
        doubted = {id: path for id, path in failed.items() if path in partial or alone.get(id) != "failed"}
        if not doubted:
            return {}
        files = Selection(chosen=tuple((path, "failed") for path in sorted(set(doubted.values()))))
        again, _ = self._entries(job, files, Instrument())
        confirmed = {each["id"] for each in again if each["outcome"] in RED}
        return {id: path for id, path in doubted.items() if id not in confirmed}

    def _unrecorded(
        self,
        job: PythonJob,
        selected: Selection,
        instrument: Instrument,
        record: Record,
        doubted: Mapping[str, str],
    ) -> tuple[list[TestCase], dict[str, str]]:
        """The record may be what failed the run, so the verdict comes from one without it."""
        cases, extensions = self._cases(job, selected, instrument, None)
        if not any(case.outcome in RED and case.path in doubted.values() for case in cases):
            record.misled(doubted.values())
            first = next(iter(doubted), "the run")
            job.notes.append(f"{first} failed at first, and passed once no test was left out or recorded")
        return cases, extensions

    def _entries(
        self,
        job: PythonJob,
        selected: Selection,
        instrument: Instrument,
        only: Sequence[str] = (),
        record: Record | None = None,
    ) -> tuple[list[Entry], dict[str, str]]:
        """The tests that ran, and the compiled modules that they imported."""
        file = job.temp / "report.json"
        env = {
            **job.project.suite.variables,
            **instrument.env,
            **private_bytecode(job),
            "PYTHONPATH": self._search_path(job, instrument),
            "NARNESS_TESTS": str(write_request(job, selected, file, only, record, self.own_name)),
        }
        entries: dict[object, Entry] = {}
        extensions: dict[str, str] = {}
        for index, (folder, arguments) in enumerate(self.launches(job, instrument)):
            file.unlink(missing_ok=True)
            output = job.run(job.tool, *arguments, env=env, ok=None, cwd=job.tree.root / folder)
            output = replace(output, program=self.tool)
            report = json.loads(job.read_report(file, output))
            self._expect_complete(report, output)
            entries |= {(each["file"], each["id"]): {**each, "launch": index} for each in report["cases"]}
            extensions |= report["extensions"]
        return list(entries.values()), extensions

    def _expect_complete(self, report: Any, output: Output) -> None:
        if report["stopped"]:
            raise Error(f"{self.tool} was cut short: {report['stopped']}")
        if report["unfinished"]:
            raise output.failure(f"ended with {count(report['unfinished'], 'test')} still to run")
        is_green = all(each["outcome"] in ("passed", "skipped") for each in report["cases"])
        if is_green and output.code not in (0, NO_TESTS):
            raise output.failure(f"exited {output.code}, though no test failed")

    def _outcomes_alone(self, job: PythonJob, entries: Sequence[Entry]) -> dict[str, str]:
        """What the failed tests do without the others, since a command to run one alone could mislead."""
        failed = [entry for entry in entries if entry["outcome"] == "failed"]
        if len(failed) in (0, len(entries)) or sum(entry["seconds"] for entry in failed) > RERUN_SECONDS:
            return {}
        files = Selection(chosen=tuple({(job.path(entry["file"]), "failed") for entry in failed}))
        with suppress(Error):
            again, _ = self._entries(job, files, Instrument(), [entry["id"] for entry in failed])
            return {entry["id"]: entry["outcome"] for entry in again}
        return {}

    def _search_path(self, job: PythonJob, instrument: Instrument) -> str:
        # Copies: narness may be installed inside the work tree, from where a snapshot imports nothing.
        for module in (*self.modules, "narness_cases", "narness_reads", *RECORDING):
            shutil.copy(INJECTED / f"{module}.py", job.temp)
        own = job.project.environment().get("PYTHONPATH", os.environ.get("PYTHONPATH"))
        folders = [own, job.project.suite.variables.get("PYTHONPATH"), instrument.env.get("PYTHONPATH")]
        return os.pathsep.join(filter(None, [str(STARTUP), *folders, str(job.temp)]))

    def _case(self, job: PythonJob, entry: Entry) -> TestCase:
        lines = entry["message"].replace(f"{job.tree.root}/", "").split("\n")
        message = shortened("\n".join(line for line in lines if not NOISE.match(line)))
        rerun = self.rerun(job, entry) if entry["outcome"] in RED else ""
        identity, name = self.identify(job, entry)
        return TestCase(
            identity, job.path(entry["file"]), name, entry["outcome"], entry["line"], message, rerun
        )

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
    commands = map(understood, tasks.commands_in(path, decode(content or b"")))
    return [(each, each.invocation and each.invocation.variables) for each in commands if each]
