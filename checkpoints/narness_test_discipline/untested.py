"""Rule `untested-source`."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from narness.api import BuiltIn, Finding, Job, Project, Skip, count

P = TypeVar("P", bound=Project)


class TestFinder(Generic[P]):
    """How a language ties tests to source."""

    __test__ = False  # pytest would collect this class from a plugin's tests

    def has_logic(self, project: P, path: str) -> bool:
        """False for a file with nothing to test, such as one that only re-exports."""
        raise NotImplementedError

    def is_tested(self, project: P, path: str) -> bool:
        """Whether a test matches the file by name or reaches it by imports."""
        raise NotImplementedError

    def advice(self, project: P, path: str) -> str:
        """Where its test should go."""
        raise NotImplementedError


class UntestedSource(BuiltIn[P]):
    checkpoint = "test-discipline"

    def __init__(self, language: str, finder: TestFinder[P]) -> None:
        self.language = language
        self.finder = finder

    def plan(self, job: Job[P]) -> str:
        if job.mid_edit:
            raise Skip("a missing test may be the very next edit")
        if not (paths := _changed_sources(job)):
            raise Skip("no source that needs a test has changed")
        return count(len(paths), "source file")

    def run(self, job: Job[P]) -> Iterator[Finding]:
        project = job.project
        for path in _changed_sources(job):
            if self.finder.has_logic(project, path) and not self.finder.is_tested(project, path):
                is_new = job.change is not None and job.change[path].old_path is None
                noun = "new file" if is_new else "file"
                yield Finding(
                    path,
                    1,
                    "untested-source",
                    why=f"no test is named after this {noun} or reaches it by imports",
                    fix=self.finder.advice(project, path),
                    end_line=job.tree.text(path).count("\n") + 1,
                    severity="error" if is_new else "warning",
                    about="change",
                )


def _changed_sources(job: Job[Project]) -> list[str]:
    """Without a base, all of them. A change of comments or layout does not count."""
    project = job.project

    def differs(path: str) -> bool:
        if job.change is None:
            return True
        edit = job.change[path]
        return project.behaviour(path, edit.before) != project.behaviour(path, edit.after)

    return [path for path in job.sources if project.needs_tests(path) and differs(path)]
