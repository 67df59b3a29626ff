"""The tests that a change wrote, and the outcomes that are theirs."""

import re

from narness.api import Job, P, Reader, Test, TestCase


def written_tests(job: Job[P], reader: Reader[P]) -> list[Test]:
    """The tests that the change added or rewrote."""
    project = job.project
    edits = [edit for edit in (job.change or {}).values() if project.speaks(edit.path)]
    old = (
        test for edit in edits if edit.old_path for test in reader.read(project, edit.old_path, edit.before)
    )
    known = {(test.body, test.cases) for test in old}
    new = (test for edit in edits for test in reader.read(project, edit.path, edit.after))
    return [test for test in new if test.collected and (test.body, test.cases) not in known]


def defines(test: Test, case: TestCase) -> bool:
    """A macro may put a test's parameter cases in a module of the test's name."""
    name = test.pattern or re.escape(test.name)
    return case.path == test.path and bool(re.match(f"(?s:{name})(::|$)", case.name))
