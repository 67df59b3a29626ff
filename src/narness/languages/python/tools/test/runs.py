"""The processes behind one answer: the run that was asked for, and those that check on its failures."""

from __future__ import annotations

import filecmp
import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from narness.api import (
    Error,
    Instrument,
    Observed,
    Output,
    Record,
    Selection,
    TestCase,
    count,
    shortened,
)
from narness.languages.python.project import PythonJob
from narness.languages.python.relocation import STARTUP
from narness.languages.python.tools.test.bytecode import private_bytecode
from narness.languages.python.tools.test.request import INJECTED, RECORDING, read_uses, request_for

if TYPE_CHECKING:
    from narness.languages.python.tools.test.runner import PythonRunner

RED = ("failed", "broken")
NO_TESTS = 5
RERUN_SECONDS = 5  # failed tests that took longer are not run again
ORDER = "It passed when run again alone: it depends on other tests or on chance."
NOISE = re.compile(r"[ +]*(where <(function|built-in|bound method|class|module) |Use -v to get)")

Entry = dict[str, Any]  # one test in the report


class Runs:
    def __init__(self, runner: PythonRunner, job: PythonJob, record: Record | None = None) -> None:
        self.extensions: dict[str, str] = {}  # the compiled modules that the tests imported
        self._runner = runner
        self._job = job
        self._record = record
        # Every run keeps to one order, so that a failure which depends on it comes back.
        self._first = (
            [str(job.tree.root / path) for path in record.failed] if record and job.form == "fast" else []
        )

    def cases(self, selected: Selection, instrument: Instrument) -> list[TestCase]:
        """The record may be what fails a run. The verdict then comes from a run without it."""
        job, record = self._job, self._record
        if not record:
            return self._checked(self.entries(selected, instrument), selected)
        if not record.selected:
            return record.complete([], Observed())
        try:
            entries = self.entries(record.selected, instrument, record)
        except Error:
            if job.supervisor.objection():
                raise
            doubted = {"the run": ""}
        else:
            cases = self._checked(entries, selected)
            by_id = {entry["id"]: case for case, entry in zip(cases, entries, strict=True)}
            if not (doubted := self._unconfirmed(by_id, record)):
                return cases if "" in by_id else record.complete(cases, read_uses(job, by_id))
        cases = self._checked(self.entries(selected, instrument), selected)
        if not any(case.outcome == "failed" and case.id in doubted for case in cases):
            record.misled(doubted.values())
            job.notes.append(
                f"{min(doubted)} failed at first, and passed once nothing was left out or recorded"
            )
        return cases

    def entries(
        self, selected: Selection, instrument: Instrument, record: Record | None = None, **asked: object
    ) -> list[Entry]:
        """One run. `asked` is added to its request."""
        job, runner = self._job, self._runner
        file, request = job.temp / "report.json", job.temp / "request.json"
        own = request_for(job, selected, record, runner.own_name)
        request.write_text(json.dumps({**own, "report": str(file), "first": self._first, **asked}))
        env = {
            **job.project.suite.variables,
            **instrument.env,
            **private_bytecode(job),
            "PYTHONPATH": self._search_path(instrument),
            "NARNESS_TESTS": str(request),
        }
        entries: dict[object, Entry] = {}
        for index, (folder, arguments) in enumerate(runner.launches(job, instrument)):
            file.unlink(missing_ok=True)
            output = job.run(job.tool, *arguments, env=env, ok=None, cwd=job.tree.root / folder)
            output = replace(output, program=runner.tool)
            report = json.loads(job.read_report(file, output))
            _expect_complete(report, output)
            entries |= {(each["file"], each["id"]): {**each, "launch": index} for each in report["cases"]}
            self.extensions |= report["extensions"]
        for reads in job.temp.glob("reads-*.json"):
            job.record_reads(json.loads(reads.read_bytes()))
        return list(entries.values())

    def _checked(self, entries: Sequence[Entry], selected: Selection) -> list[TestCase]:
        job, cases = self._job, list(map(self._case, entries))
        is_shown = job.change is not None or not job.tree.is_snapshot  # not a run of the base, or a trial
        alone = self._outcomes_alone(entries) if is_shown and job.moment != "edit" else {}
        files = dict.fromkeys(case.path for case in cases if selected.chosen)
        for index, (case, entry) in enumerate(zip(cases, entries, strict=True)):
            if alone.get(entry["id"]) == "passed":
                together = self._runner.rerun_together(job, entry, files)
                cases[index] = replace(case, message=f"{case.message}\n{ORDER}", rerun=together)
            elif entry["id"] in alone:
                cases[index] = replace(case, fails_unmeasured=True)
        return cases

    def _outcomes_alone(self, entries: Sequence[Entry]) -> dict[str, str]:
        """What the failed tests do without the others, since a command to run one alone could mislead."""
        failed = [entry for entry in entries if entry["outcome"] == "failed"]
        if len(failed) in (0, len(entries)) or sum(entry["seconds"] for entry in failed) > RERUN_SECONDS:
            return {}
        files = Selection(chosen=tuple({(self._job.path(entry["file"]), "failed") for entry in failed}))
        with suppress(Error):
            again = self.entries(files, Instrument(), only=[entry["id"] for entry in failed])
            return {entry["id"]: entry["outcome"] for entry in again}
        return {}

    def _unconfirmed(self, cases: Mapping[str, TestCase], record: Record) -> dict[str, str]:
        """The failed tests that pass in their whole files, without probes, each with its file."""
        partial = {case.path for case in record.reused}
        doubted = {
            id: case
            for id, case in cases.items()
            if case.outcome in RED and (case.path in partial or not case.fails_unmeasured)
        }
        if not doubted:
            return {}
        files = Selection(chosen=tuple({(case.path, "failed") for case in doubted.values()}))
        confirmed = {each["id"] for each in self.entries(files, Instrument()) if each["outcome"] in RED}
        return {case.id: case.path for id, case in doubted.items() if id not in confirmed}

    def _search_path(self, instrument: Instrument) -> str:
        job = self._job
        # Copies: narness may be installed inside the work tree, from where a snapshot imports nothing.
        # They last, and so does their bytecode.
        (copies := job.scratch / "injected").mkdir(exist_ok=True)
        for name in (
            f"{each}.py" for each in (*self._runner.modules, "narness_cases", "narness_reads", *RECORDING)
        ):
            if not ((copies / name).exists() and filecmp.cmp(INJECTED / name, copies / name, shallow=False)):
                shutil.copy(INJECTED / name, copies)
        own = job.project.environment().get("PYTHONPATH", os.environ.get("PYTHONPATH"))
        folders = [own, job.project.suite.variables.get("PYTHONPATH"), instrument.env.get("PYTHONPATH")]
        return os.pathsep.join(filter(None, [str(STARTUP), *folders, str(copies)]))

    def _case(self, entry: Entry) -> TestCase:
        job = self._job
        lines = entry["message"].replace(f"{job.tree.root}/", "").split("\n")
        message = shortened("\n".join(line for line in lines if not NOISE.match(line)))
        rerun = self._runner.rerun(job, entry) if entry["outcome"] in RED else ""
        identity, name = self._runner.identify(job, entry)
        return TestCase(
            identity, job.path(entry["file"]), name, entry["outcome"], entry["line"], message, rerun
        )


def _expect_complete(report: Any, output: Output) -> None:
    if report["stopped"]:
        raise Error(f"{output.program} was cut short: {report['stopped']}")
    if report["unfinished"]:
        raise output.failure(f"ended with {count(report['unfinished'], 'test')} still to run")
    is_green = all(each["outcome"] in ("passed", "skipped") for each in report["cases"])
    if is_green and output.code not in (0, NO_TESTS):
        raise output.failure(f"exited {output.code}, though no test failed")
