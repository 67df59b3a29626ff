"""Imports of packages that a project does not declare: the part that is the same in every language."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from narness.model.check import P
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.project import DATA_FOLDERS, is_generated
from narness.system.errors import Error
from narness.toolkit.scan import Scan


class UndeclaredImports(Scan[P]):
    """The steps go from the quickest to the slowest, and most edits end at the first."""

    checkpoint = "lint"
    tool = "imports"

    class Use(NamedTuple):
        package: str
        line: int
        is_certain: bool  # loading the file fails without it

    class Verdict(NamedTuple):
        why: str
        fix: str
        is_certain: bool

    def suspects(self, job: Job[P], path: str, text: str) -> set[str]:
        """Quickly, the packages that a file may import and that are not plainly declared."""
        raise NotImplementedError

    def uses(self, job: Job[P], path: str, text: str) -> Iterable[Use]:
        """A file's imports, other than those that are allowed to fail."""
        raise NotImplementedError

    def judge(self, job: Job[P], path: str, package: str) -> Verdict | None:
        """None if the project provides the package after all."""
        raise NotImplementedError

    def search(self, job: Job[P]) -> Iterator[Finding]:
        verdicts: dict[tuple[str, str], UndeclaredImports.Verdict | None] = {}
        for path, text in self.texts(job, job.sources):
            with suppress(Error):  # a broken manifest is reported by the project's other checks
                for use in self._new_uses(job, path, text):
                    key = (path.rpartition("/")[0], use.package)
                    if key not in verdicts:
                        verdict = self.judge(job, path, use.package)
                        verdicts[key] = None if verdict and self._was_used(job, use.package) else verdict
                    if verdict := verdicts[key]:
                        # Without a base, nothing tells a new import from one that has long worked.
                        blocks = verdict.is_certain and use.is_certain and job.change is not None
                        yield Finding(
                            path,
                            use.line,
                            "undeclared-import",
                            verdict.why,
                            verdict.fix,
                            severity="error" if blocks else "warning",
                        )

    def _new_uses(self, job: Job[P], path: str, text: str) -> Collection[Use]:
        names = self.suspects(job, path, text)
        earlier = self.earlier(job, path) if names else []
        for before in earlier:  # which spares most edits the parsing
            written = set(text.split("\n")).difference(before.split("\n"))
            names = {name for name in names if any(name in line for line in written)}
        if not (names and self._counts(job, path, text)):
            return ()
        first: dict[str, UndeclaredImports.Use] = {}
        for use in sorted(self.uses(job, path, text), key=lambda each: (not each.is_certain, each.line)):
            # A test may import, as it runs, a module that it has just written.
            if use.package in names and (use.is_certain or not job.project.is_test(path)):
                first.setdefault(use.package, use)
        for before in earlier if first else ():
            for use in self.uses(job, path, before):
                first.pop(use.package, None)
        return first.values()

    def _counts(self, job: Job[P], path: str, text: str) -> bool:
        """Scripts, examples and a test's data often run elsewhere, with packages of their own."""
        project = job.project
        is_data = not DATA_FOLDERS.isdisjoint(project.folders_of(path))
        is_template = re.search(r"\{\{|(^|/)_*templates?_*/", path)
        is_apart = is_data or is_template or project.stands_alone(path)
        return not (is_apart or is_generated(text) or job.tree.is_foreign(path))

    def _was_used(self, job: Job[P], package: str) -> bool:
        """Whether the base needed the package too, so that the project must get it from somewhere."""
        if job.change is None:
            return False
        project, edits = job.project, job.whole_change
        search = ["git", "grep", "--no-index", "--exclude-standard", "-IlzwF", "-e", package]
        naming = map(project.path, job.run(*search, ok=(0, 1)).stdout.split("\0"))
        for path in {*naming, *edits}:
            if project.speaks(path) and project.owns(path):
                text = edits[path].before if path in edits else job.tree.text(path)
                uses = self.uses(job, path, text) if package in text and self._counts(job, path, text) else ()
                if any(use.package == package for use in uses):
                    return True
        return False
