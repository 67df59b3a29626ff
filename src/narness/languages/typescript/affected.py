"""The tests that a change can affect. Whatever the import graph cannot place widens the selection."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator

from narness.api import PROSE, FileImpact, Trail, choose, join, matches
from narness.languages.typescript.graph import ImportGraph
from narness.languages.typescript.imports import place_of
from narness.languages.typescript.package import TypeScriptPackage
from narness.languages.typescript.suite import QUOTED, SETTINGS, Suite

SUBPROCESS = re.compile(
    r"""["'](?:node:)?(?:child_process|worker_threads|execa|tinyexec|cross-spawn|nano-spawn|shelljs|zx)["']"""
)


class TypeScriptImpact(FileImpact):
    def __init__(self, project: TypeScriptPackage, suite: Suite, graph: ImportGraph) -> None:
        super().__init__(project, suite.files)
        self.project, self.suite, self.graph = project, suite, graph

    def dependants(self, paths: Collection[str]) -> Trail:
        return self.graph.dependants(paths)

    def starts(self, paths: list[str]) -> list[dict[str, str]]:
        project, starts = self.project, super().starts(paths)
        if any(map(project.speaks, paths)):
            helpers = sorted({*filter(project.is_test, project.sources), *self.tests})
            starts += [self.graph.opaque, self.matching(SUBPROCESS, helpers, "starts subprocesses")]
        return starts

    def reasons_to_widen(self, paths: list[str]) -> Iterator[str]:
        project = self.project
        for path in paths:
            if not project.owns(path):
                yield f"{path} is outside the project, so any test may depend on it"
            elif SETTINGS.search(path) or "__mocks__" in project.folders_of(path):
                yield f"{path} can affect any test"
            elif not project.speaks(path) and not _is_prose(project, path):
                yield f"{path} is not code, so any test may depend on it"
        for file, reason in choose(
            _loaded_by_runner(project, self.suite), self.starts(paths), self.dependants
        ):
            yield f"the runner's settings name {file}, which {reason}"
        yield from self.unreached(path for path in paths if not project.holds_tests(path))


def _loaded_by_runner(project: TypeScriptPackage, suite: Suite) -> list[str]:
    """Set-up files, transformers and the targets of aliases: any source whose name is in the settings."""
    host = suite.host
    texts = {host.path("package.json"): repr(host.manifest.get("jest"))}
    texts |= {path: host.tree.text(path) for path in {*project.files, *host.files} if SETTINGS.search(path)}
    named = {
        place_of(join(posixpath.dirname(path), name))
        for path, text in texts.items()
        for name in QUOTED.findall(text)
        if posixpath.basename(name) not in ("", ".", "src", "lib")  # a root folder, not its index file
    }
    named |= {place_of(path) for path in suite.preloaded if not (project.tree.root / path).is_dir()}
    return [path for path in project.sources if place_of(path) in named and not project.holds_tests(path)]


def _is_prose(project: TypeScriptPackage, path: str) -> bool:
    return matches(PROSE, path) and not project.is_test(path) and "src" not in project.folders_of(path)
