"""The tests that a change wrote, and which outcomes of a run belong to a test."""

import re
from collections.abc import Iterable, Iterator

from narness.api import Edit, Job, P, Project, Reader, Test, TestCase


def code_edits(job: Job[Project]) -> list[Edit]:
    return [edit for edit in (job.change or {}).values() if job.project.speaks(edit.path)]


def old_tests(job: Job[P], reader: Reader[P]) -> Iterator[Test]:
    """Yields the tests that the base has in the changed files."""
    for edit in code_edits(job):
        if edit.old_path:
            yield from reader.read(job.project, edit.old_path, edit.before)


def written_tests(job: Job[P], reader: Reader[P]) -> list[Test]:
    """Returns the tests that the change added or rewrote."""
    known = {(test.body, test.cases) for test in old_tests(job, reader)}
    new = (test for edit in code_edits(job) for test in reader.read(job.project, edit.path, edit.after))
    return [test for test in new if test.collected and (test.body, test.cases) not in known]


def defines(test: Test, case: TestCase) -> bool:
    """Whether a case is a run of this test. A macro may put the cases in a module named after it."""
    name = test.pattern or re.escape(test.name)
    return case.path == test.path and bool(re.match(f"(?s:{name})(::|$)", case.name))


def red(cases: Iterable[TestCase]) -> list[TestCase]:
    return [case for case in cases if case.outcome in ("failed", "broken")]
