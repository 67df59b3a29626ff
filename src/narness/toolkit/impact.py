"""What every language's selection of affected tests has in common. Whatever cannot be placed widens it."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from narness.model.change import Change
from narness.model.job import Job
from narness.model.project import HOOK_SETTINGS, Project, Selection
from narness.system.globs import matches
from narness.toolkit.trails import Trail, choose

MOST_FILES = 200  # past this, as with `--all`, the other checks have to vouch for them


class FileImpact:
    """For a language whose tests are files that import other files."""

    def __init__(self, project: Project, tests: Collection[str]) -> None:
        self._project = project
        self.tests = tests

    def dependants(self, paths: Collection[str]) -> Trail:
        """The files that import these, directly or not."""
        raise NotImplementedError

    def reasons_to_widen(self, paths: list[str]) -> Iterator[str]:
        """Why any test may be affected."""
        return self.unreached(paths)

    def starts(self, paths: list[str]) -> list[dict[str, str]]:
        """The files whose dependants are affected, each with what it does. The earliest reason is shown."""
        return [dict.fromkeys(paths, "changed"), self.readers(paths)]

    def select(self, paths: Collection[str], change: Change | None) -> Selection:
        if change is None and len(paths) >= len(self._project.files):
            return Selection(everything="every file is in scope")
        if reason := next(self.reasons_to_widen(sorted(paths)), None):
            return Selection(everything=reason)
        return Selection(chosen=choose(self.tests, self.starts(sorted(paths)), self.dependants))

    def unreached(self, paths: Iterable[str]) -> Iterator[str]:
        """A reason for each file that no test imports: a framework may load it, or a test read it as data."""
        project, tests = self._project, set(self.tests)
        for path in paths:
            is_loaded = project.is_test(path) or (project.speaks(path) and not project.stands_alone(path))
            if is_loaded and tests.isdisjoint([path, *self.dependants([path])]):
                yield f"no test imports {path}, so any may load it another way"

    def readers(self, paths: Iterable[str]) -> dict[str, str]:
        """The files that name a document or a script among these, and so may read or run it."""
        project = self._project
        return {
            file: f"names {path}"
            for path in paths
            if not (project.needs_tests(path) or project.is_test(path))
            for file in project.sources
            if posixpath.basename(path) in project.tree.text(file)
        }

    def matching(
        self, pattern: re.Pattern[str], files: Iterable[str], reason: str, hints: Collection[str] = ("",)
    ) -> dict[str, str]:
        """A match must hold one of the `hints`, which are far quicker to look for."""
        texts = ((file, self._project.tree.text(file)) for file in files)
        return {
            file: reason
            for file, text in texts
            if any(map(text.__contains__, hints)) and pattern.search(text)
        }


def add_dependent_packages(
    chosen: dict[str, str], exporting: list[str], users: Callable[[str], Iterable[tuple[str, str, bool]]]
) -> None:
    """For a language whose tests go by package: add those that use the `exporting` ones, directly or not.

    `users` gives each package that uses one, with the reason, and whether its own users are affected too.
    """
    for used in exporting:  # grows as it is read
        for package, reason, passes_on in users(used):
            chosen.setdefault(package, reason)
            if passes_on and package not in exporting:
                exporting.append(package)


def is_plain_prose(project: Project, path: str) -> bool:
    """Whether a file is Markdown, a licence or a hook's settings, outside the tests."""
    readable = path.endswith(".md") or posixpath.basename(path).startswith(("LICENSE", "COPYING"))
    return (readable or matches(HOOK_SETTINGS, path)) and not project.is_test(path)


def reached_by_tests(job: Job[Project]) -> list[str]:
    """Those in scope that are tests, or that a test imports."""
    project = job.project

    def is_reached(path: str) -> bool:
        return len(job.sources) <= MOST_FILES and any(
            map(project.is_test, project.importers([path], transitive=True))
        )

    return [path for path in job.sources if project.is_test(path) or is_reached(path)]
