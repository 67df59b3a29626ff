"""A checkpoint for narness: do the links in Markdown files lead to files?"""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from narness.api import AnyCheck, BuiltIn, Checkpoint, Finding, Job, Project, Skip, count, hookimpl

LINK = re.compile(r"\]\((?![a-z]+:|/)([^)#\s]+)")


class Links(BuiltIn[Project]):
    checkpoint = "links"
    tool = "links"
    whole_project = True  # deleting a file breaks pages that nobody touched

    def plan(self, job: Job[Project]) -> str:
        if not _pages(job):
            raise Skip("the repository has no Markdown file")
        return count(len(_pages(job)), "page")

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        for page in _pages(job):
            for number, line in enumerate(job.tree.text(page).split("\n"), 1):
                for link in LINK.finditer(line):
                    target = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(link[1])))
                    if not (job.tree.root / target).exists():
                        why = f"the link leads to {target}, which does not exist"
                        fix = f"point it at the file's new place, or restore {target}"
                        yield Finding(page, number, "broken-link", why, fix, column=link.start(1) + 1)


def _pages(job: Job[Project]) -> list[str]:
    return [path for path in job.project.files if path.endswith(".md")]


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    return [Checkpoint("links", "Do the links in Markdown files lead to files?")]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [Links()]
