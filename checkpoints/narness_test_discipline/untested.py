"""Rule `untested-source`."""

from collections.abc import Iterator

from narness.api import BuiltIn, Finding, Job, P, Project, Skip, TestFinder, count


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
    """Whether a file is new. One that is mostly moved lines is not, since they had no test before."""
    if job.change is None or job.change[path].old_path:
        return False
    lines = [line for line in job.change[path].after.split("\n") if line.strip()]
    return 2 * len(job.moved_lines(path)) <= len(lines)


def _changed_sources(job: Job[Project]) -> list[str]:
    """Returns the sources whose code changed beyond comments and layout, or all without a base."""
    project = job.project

    def differs(path: str) -> bool:
        if job.change is None:
            return True
        edit = job.change[path]
        return project.behaviour(path, edit.before) != project.behaviour(path, edit.after)

    return [path for path in job.sources if project.needs_tests(path) and differs(path)]
