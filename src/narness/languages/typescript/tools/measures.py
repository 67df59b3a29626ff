"""The coverage of changed files, kept beside the record so that the tests which gave it need not run again.

A runner reports the coverage of all its test files together. So a file's measure holds only while every
test file that runs its changed functions is unaffected, and otherwise they all run.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from narness.api import ANYTHING, Error, Job, Lines, Record, TestCase, digest
from narness.languages.typescript.outliner import TypeScriptOutliner
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools import coverage


class Measures:
    def __init__(self, job: Job[TypeScriptProject], record: Record, outliner: TypeScriptOutliner) -> None:
        self._job, self._record = job, record
        self._kept = record.own
        self._outlines = {path: outliner.outline(path, job.tree.text(path)) for path in record.changed_lines}
        for path, kept in list(self._kept.items()):
            is_current = self._outlines.get(path) and kept["version"] == self._version(path)
            if not (is_current and set(kept["tests"]) == record.users(self._changed(path))):
                del self._kept[path]

    def require_tests(self) -> None:
        """Have the record run those whose coverage is needed and not known."""
        record = self._record
        for path in sorted(self._outlines.keys() - self._kept.keys()):
            users = record.users(self._changed(path))
            if not (users or self._is_fresh(path)):  # the report has only the files that some test loads
                users = set(sorted(record.users([f"{path}::"]))[:1])
            record.require(users, f"has to show which lines of {path} it runs")

    def add(self, folder: Path, uses: Mapping[str, set[str]]) -> None:
        """Join what a run measured with what was kept, and leave the whole for the coverage checkpoint.

        `uses` has each test file that ran, with no use if the probe missed it.
        """
        job, measured = self._job, {}
        with suppress(Error):  # no test ran
            measured = coverage.reported_lines(job, folder)
        for path in filter(self._outlines.get, self._outlines):
            kept, lines = self._kept.get(path), measured.get(path)
            if kept:
                covered = {*kept["covered"], *(lines.covered if lines else ())}
                missed = set(kept["missed"]).intersection(lines.missed if lines else kept["missed"])
                lines = Lines(covered, missed - covered)
            if lines:
                changed = self._changed(path)
                tests = {test for test, used in uses.items() if not used or not used.isdisjoint(changed)}
                elsewhere = self._run_elsewhere(path).intersection(lines.missed)
                self._kept[path] = {
                    "version": self._version(path),
                    "tests": sorted(tests | self._record.users(changed)),
                    "covered": sorted({*lines.covered, *elsewhere}),
                    "missed": sorted(set(lines.missed) - elsewhere),
                }
        if not self._record.is_full:
            (folder / coverage.KEPT).write_text(json.dumps(self._kept))

    def with_lines(self, cases: Sequence[TestCase]) -> list[TestCase]:
        """A test's own lines are known only if its file runs no changed function: it has none."""
        lines = {path: kept["covered"] for path, kept in self._kept.items()}
        users = self._record.users({ANYTHING}.union(*map(self._changed, self._outlines)))
        apart = set(self._record.settled) - users
        return [
            replace(case, lines={}, imported_lines=lines, may_run_more=False)
            if case.path in apart
            else replace(case, lines=None, imported_lines=lines, may_run_more=True)
            for case in cases
        ]

    def _is_fresh(self, path: str) -> bool:
        """Whether a test file that loaded it runs in any case."""
        return not self._record.users_before(f"{path}::").isdisjoint(dict(self._record.selected.chosen))

    def _version(self, path: str) -> str:
        return digest(self._job.tree.text(path), sorted(self._record.changed_lines[path]))

    def _changed(self, path: str) -> Collection[str]:
        """The uses of a test that may run a changed line, other than by just loading the file."""
        outline, lines = self._outlines[path], set(self._record.changed_lines[path])
        functions = outline.functions.items() if outline else ()
        return [path, *(f"{path}::{name}" for name, each in functions if not lines.isdisjoint(each.lines))]

    def _run_elsewhere(self, path: str) -> set[int]:
        """The unchanged functions that the tests left out run. A miss in them would excuse one below it."""
        outline, changed = self._outlines[path], set(self._record.changed_lines[path])
        return {
            line
            for name, each in (outline.functions.items() if outline else ())
            if name and changed.isdisjoint(each.lines) and self._record.users([f"{path}::{name}"])
            for line in each.lines
        }
