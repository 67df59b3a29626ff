"""The tests that a change can affect. Whatever the import graph cannot place widens the selection."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from narness.languages import trails
from narness.languages.typescript.graph import ImportGraph
from narness.languages.typescript.imports import place_of
from narness.languages.typescript.suite import QUOTED, SETTINGS
from narness.model.change import Change
from narness.model.project import PROSE, Selection, join
from narness.system.globs import matches

if TYPE_CHECKING:
    from narness.languages.typescript.project import TypeScriptProject

SUBPROCESS = re.compile(
    r"""["'](?:node:)?(?:child_process|worker_threads|execa|tinyexec|cross-spawn|nano-spawn|shelljs|zx)["']"""
)


def select(
    project: TypeScriptProject, graph: ImportGraph, paths: Collection[str], change: Change | None
) -> Selection:
    if change is None and len(paths) >= len(project.files):
        return Selection(everything="every file is in scope")
    paths = sorted(paths)
    starts = [dict.fromkeys(paths, "changed"), _readers(project, paths)]
    if any(map(project.speaks, paths)):
        starts += [graph.opaque, _launchers(project)]
    if reason := next(_reasons_to_widen(project, graph, paths, starts), None):
        return Selection(everything=reason)
    return Selection(chosen=trails.choose(project.suite.files, starts, graph.dependants))


def _reasons_to_widen(
    project: TypeScriptProject, graph: ImportGraph, paths: list[str], starts: list[dict[str, str]]
) -> Iterator[str]:
    for path in paths:
        if not project.owns(path):
            yield f"{path} is outside the project, so any test may depend on it"
        elif SETTINGS.search(path) or "__mocks__" in project.folders_of(path):
            yield f"{path} can affect any test"
        elif not project.speaks(path) and not _is_prose(project, path):
            yield f"{path} is not code, so any test may depend on it"
    for file, reason in trails.choose(_loaded_by_runner(project), starts, graph.dependants):
        yield f"the runner's settings name {file}, which {reason}"
    tests = set(project.suite.files)
    for path in paths:
        # A framework may load it by convention, or a test may read it as data.
        is_source = project.speaks(path) and not project.stands_alone(path)
        is_loaded = not project.holds_tests(path) and (is_source or project.is_test(path))
        if is_loaded and tests.isdisjoint([path, *graph.dependants([path])]):
            yield f"no test imports {path}, so any may load it another way"


def _loaded_by_runner(project: TypeScriptProject) -> list[str]:
    """Set-up files, transformers and the targets of aliases: any source whose name is in the settings."""
    host = project.suite.host
    texts = {host.path("package.json"): repr(host.manifest.get("jest"))}
    texts |= {path: host.tree.text(path) for path in {*project.files, *host.files} if SETTINGS.search(path)}
    named = {
        place_of(join(posixpath.dirname(path), name))
        for path, text in texts.items()
        for name in QUOTED.findall(text)
        if posixpath.basename(name) not in ("", ".", "src", "lib")  # a root folder, not its index file
    }
    return [path for path in project.sources if place_of(path) in named and not project.holds_tests(path)]


def _is_prose(project: TypeScriptProject, path: str) -> bool:
    return matches(PROSE, path) and not project.is_test(path) and "src" not in project.folders_of(path)


def _readers(project: TypeScriptProject, paths: list[str]) -> dict[str, str]:
    """The files that name a document or a script among these, and so may read or run it."""
    return {
        file: f"names {path}"
        for path in paths
        if not project.needs_tests(path) and not project.is_test(path)
        for file in project.sources
        if posixpath.basename(path) in project.tree.text(file)
    }


def _launchers(project: TypeScriptProject) -> dict[str, str]:
    helpers = {*filter(project.is_test, project.sources), *project.suite.files}
    return {
        file: "starts subprocesses" for file in sorted(helpers) if SUBPROCESS.search(project.tree.text(file))
    }
