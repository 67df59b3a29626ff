"""Rule `untested-source`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from narness.api import BuiltIn, Finding, Job, Project, Skip, count

P = TypeVar("P", bound=Project)


class TestFinder(Generic[P]):
    """How a language ties tests to source. One serves all of a run's files, and learns from each."""

    __test__ = False  # pytest would collect this class from a plugin's tests

    def __init__(self, project: P) -> None:
        self.project = project
        self._reached: dict[str, bool] = {}

    def has_logic(self, path: str) -> bool:
        """False for a file with nothing to test, such as one that only re-exports."""
        raise NotImplementedError

    def is_tested(self, path: str) -> bool:
        """Whether a test matches the file by name or reaches it by imports."""
        raise NotImplementedError

    def advice(self, path: str) -> str:
        """Where its test should go."""
        raise NotImplementedError

    def is_reached(
        self, path: str, users: Callable[[str], Iterable[str]], is_test: Callable[[str], bool]
    ) -> bool:
        """Whether a test uses a file, or a file that does. No dead end is walked twice."""
        came_from = {path: ""}
        pending = [] if path in self._reached else [path]
        for used in pending:  # grows as it is read
            for user in users(used):
                if self._reached.get(user) or is_test(user):
                    while used:
                        self._reached[used], used = True, came_from[used]
                    return True
                if user not in came_from and user not in self._reached:
                    came_from[user] = used
                    pending.append(user)
        self._reached |= dict.fromkeys(pending, False)
        return self._reached[path]


class UntestedSource(BuiltIn[P]):
    checkpoint = "test-discipline"
    self_contained = True

    def __init__(self, language: str, finder: type[TestFinder[P]]) -> None:
        self.language = language
        self.finder = finder

    def plan(self, job: Job[P]) -> str:
        if job.mid_edit:
            raise Skip("a missing test may be the very next edit")
        if not (paths := _changed_sources(job)):
            raise Skip("no source that needs a test has changed")
        return count(len(paths), "source file")

    def run(self, job: Job[P]) -> Iterator[Finding]:
        finder = self.finder(job.project)
        for path in _changed_sources(job):
            if finder.has_logic(path) and not finder.is_tested(path):
                is_new = _is_new(job, path)
                noun = "new file" if is_new else "file"
                yield Finding(
                    path,
                    1,
                    "untested-source",
                    why=f"no test is named after this {noun} or reaches it by imports",
                    fix=finder.advice(path),
                    end_line=job.tree.text(path).count("\n") + 1,
                    severity="error" if is_new else "warning",
                    about="change",
                )


def _is_new(job: Job[Project], path: str) -> bool:
    """Not if most of it came from other files, where it had no test either."""
    if job.change is None or job.change[path].old_path:
        return False
    lines = [line for line in job.change[path].after.split("\n") if line.strip()]
    return 2 * len(job.moved_lines(path)) <= len(lines)


def _changed_sources(job: Job[Project]) -> list[str]:
    """Without a base, all of them. A change of comments or layout does not count."""
    project = job.project

    def differs(path: str) -> bool:
        if job.change is None:
            return True
        edit = job.change[path]
        return project.behaviour(path, edit.before) != project.behaviour(path, edit.after)

    return [path for path in job.sources if project.needs_tests(path) and differs(path)]
