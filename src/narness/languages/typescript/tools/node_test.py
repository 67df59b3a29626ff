"""Node's own runner, node:test."""

import posixpath
from collections.abc import Sequence
from typing import Any

from narness.api import Job
from narness.languages.typescript.calls import Call, as_expanded
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.cases import SPECIAL
from narness.languages.typescript.tools.direct import DirectRunner


class NodeTest(DirectRunner):
    tool = "node"
    reporter = "narness_node.mjs"
    usual = ("node", "--test")

    def command(self, job: Job[TypeScriptProject], call: Call, files: Sequence[str]) -> Sequence[str]:
        chosen = _arguments(job, call, files) if files else call.patterns
        if files and chosen == []:
            return []
        reporter = f"--test-reporter={self.copy_reporter(job).as_uri()}"
        return [*call.command, reporter, *(chosen or call.patterns)]

    def rerun(
        self, job: Job[TypeScriptProject], call: Call, report: Any, path: str, titles: Sequence[str]
    ) -> Sequence[str]:
        """With a pattern for each title, since a subtest runs only if the test around it does."""
        escaped = (SPECIAL.sub(r"\\\g<0>", title) for title in titles)
        only = (f"--test-name-pattern=^{title}$" for title in escaped)
        is_taken = as_expanded(call, job.project).takes(posixpath.relpath(path, job.project.root))
        return [*call.command, *only, *([job.argument(path)] if is_taken else call.patterns)]


def _arguments(job: Job[TypeScriptProject], call: Call, files: Sequence[str]) -> list[str] | None:
    """Those of the files that the call runs, or that such a file imports. None if only Node can tell."""
    project = job.project
    call = as_expanded(call, project)
    paths = sorted({*files, *project.importers(files, transitive=True)})
    taken = [path for path in paths if job.tree.exists(path) and call.takes(job.argument(path))]
    # Whether Node finds TypeScript by itself depends on its version. It takes an argument for a glob.
    is_unsure = any(project.is_typed(path) and not call.names(job.argument(path)) for path in taken)
    if is_unsure or any(set(path) & set("[]{}*?()") for path in taken):
        return None
    return [job.argument(path) for path in taken]
