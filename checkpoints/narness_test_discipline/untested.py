"""Rule `untested-source`."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from narness.api import Finding, Job, Project

P = TypeVar("P", bound=Project)


class TestFinder(Generic[P]):
    """How a language ties tests to source."""

    def has_logic(self, project: P, path: str) -> bool:
        """False for a file with nothing to test, such as one that only re-exports."""
        raise NotImplementedError

    def is_tested(self, project: P, path: str) -> bool:
        """Whether a test matches the file by name or reaches it by imports."""
        raise NotImplementedError

    def advice(self, project: P, path: str) -> str:
        """Where its test should go."""
        raise NotImplementedError


def untested_sources(job: Job[P], finder: TestFinder[P]) -> Iterator[Finding]:
    if job.mid_edit:
        return  # the test may be the very next edit
    project = job.project
    for path in filter(project.needs_tests, job.sources):
        edit = job.change.get(path) if job.change else None
        if edit and project.behaviour(path, edit.before) == project.behaviour(path, edit.after):
            continue
        if finder.has_logic(project, path) and not finder.is_tested(project, path):
            is_new = edit is not None and edit.old_path is None
            yield Finding(
                path,
                1,
                "untested-source",
                why=f"no test is named after this {'new ' if is_new else ''}file or reaches it by imports",
                fix=finder.advice(project, path),
                end_line=job.tree.text(path).count("\n") + 1,
                severity="error" if is_new else "warning",
                about="change",
            )
