"""The runs that replay may need. Each is made at most once, and only when a verdict depends on it."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Generic

from narness.api import Dialect, Error, Job, P, Selection, TestCase, Trial, decode
from narness_test_discipline.reading.written import red
from narness_test_discipline.replay.versions import Files, Versions

IMPORT = re.compile(r"\s*((from|import|use) .*|[\w, ]+,)")  # or a line of a long list of names


class Runs(Generic[P]):
    """Every run uses the same folder, so that the place cannot make their outcomes differ."""

    def __init__(self, job: Job[P], dialect: Dialect[P], versions: Versions[P]) -> None:
        self._job = job
        self._dialect = dialect
        self._versions = versions
        self.replayed: list[TestCase] = []
        """The base's tests on the changed source."""
        self.failures: list[TestCase] = []
        """Those of them that failed twice, or could not be loaded."""

    def replay(self) -> None:
        """Runs the base's tests. A file that does not load is rerun without what needs a lost name."""
        files = self._versions.base_tests()
        while True:
            cases = self._replay(files)
            broken = {
                case.path: text
                for case in cases
                if case.outcome == "broken" and (text := files.get(case.path))
            }
            salvaged = files | {path: self._salvage(path, text) for path, text in broken.items()}
            if salvaged == files and all(case.outcome == "broken" for case in cases):
                salvaged = {path: text for path, text in files.items() if path not in broken}
            if salvaged == files or not any(salvaged.values()):
                return
            files = salvaged

    def _salvage(self, path: str, content: bytes) -> bytes:
        """A file without the tests and the imports that need a name which the source has lost."""
        project, text = self._job.project, decode(content)
        lost = {word for word in re.findall(r"\w+", text) if word.isidentifier()} & self._versions.vanished
        if not (lost and project.speaks(path)):
            return content
        name = rf"\b({'|'.join(sorted(lost))})\b"
        lines = [
            re.sub(rf"^[^,]*{name};?$", "", re.sub(rf"{name} *,|, *{name}", "", line))
            if IMPORT.fullmatch(line)
            else line
            for line in text.split("\n")
        ]
        for test in self._dialect.reader.tests(project, path, text):
            if test.names & lost:
                lines[test.line - 1 : test.end_line] = [""] * (test.end_line - test.line + 1)
        return "\n".join(lines).encode()

    @cached_property
    def now(self) -> Sequence[TestCase]:
        """The changed tests on the changed source."""
        with self._job.trial({}) as trial:
            return self._run_concerned(trial)

    @cached_property
    def on_old_source(self) -> Sequence[TestCase]:
        """The changed tests on the base's source, where the test of a mended endless loop never ends."""
        try:
            if not self.replayed:
                _ = self.now  # the measure of how long they may take
            with self._job.trial(self._versions.base_source(), may_hang=True) as trial:
                return self._run_concerned(trial)
        except Error as error:
            cause = str(error).partition("\n")[0].removesuffix(":")
            self._job.notes.append(f"the changed tests could not be run on the old source: {cause}")
            return ()

    def failed_at_base(self, case: TestCase) -> bool:
        return case.id in self._red_at_base

    @cached_property
    def _red_at_base(self) -> set[str]:
        if not self._versions.source_edits:
            return {case.id for case in self.failures}
        with self._job.trial(self._versions.base()) as trial:
            return {case.id for case in red(self._run_concerned(trial))}

    def _replay(self, files: Files) -> Sequence[TestCase]:
        edits = self._versions.test_edits
        paths = {path for edit in edits for path in (edit.path, edit.old_path) if path}
        with self._job.trial(files) as trial:
            cases = _run(trial, self._dialect.affected(trial.project, paths, self._job.whole_change))
            failed = [case for case in cases if case.outcome == "failed"]
            # Whole files, since a test may rely on those before it.
            again = self._run_files(trial, {case.path for case in failed})
        flaky = {case.id for case in failed} & {case.id for case in again if case.outcome == "passed"}
        self._job.notes += [f"{name} failed once and then passed" for name in sorted(flaky)]
        known = {case.id for case in self.replayed}
        self.replayed += [case for case in cases if case.id not in known]
        self.failures += [case for case in red(cases) if case.id not in known and case.id not in flaky]
        return cases

    def _run_concerned(self, trial: Trial[P]) -> Sequence[TestCase]:
        edited = (edit.path for edit in self._versions.test_edits)
        return self._run_files(trial, {*edited, *(case.path for case in self.failures)})

    def _run_files(self, trial: Trial[P], paths: Collection[str]) -> Sequence[TestCase]:
        return _run(trial, self._dialect.select(trial.project, paths)) if paths else ()


def _run(trial: Trial[P], selected: Selection) -> Sequence[TestCase]:
    return trial.run(selected) if selected else ()
