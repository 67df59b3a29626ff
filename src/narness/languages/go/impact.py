"""Which packages a change can affect, and why. Imports count whatever their file's build constraints."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from narness.api import Selection, add_dependent_packages, folders_above, is_plain_prose, join
from narness.languages.go.module import GoModule

MODULE_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")
COMPILED = (".s", ".S", ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".syso")
EMBED = re.compile(r"^\s*//go:embed\s+(.*)", re.M)
PATTERN = re.compile(r'"[^"]*"|`[^`]*`|\S+')
SUBPROCESSES = "os/exec"


def of_build(project: GoModule, paths: Collection[str], *, dependents: bool) -> Selection:
    for path in paths:
        is_vendored = project.folders_of(path)[:1] == ["vendor"]
        if is_vendored or (posixpath.basename(path) in MODULE_FILES and not project.is_hidden(path)):
            return Selection(everything=f"{path} concerns every package")
    chosen: dict[str, str] = {}
    exporting = []
    for path in paths:
        for source, reason in _readers(project, path):
            chosen.setdefault(project.package_of(source), reason)
            if dependents and not source.endswith("_test.go"):
                exporting.append(project.package_of(source))
    importers = _importers(project) if exporting else {}

    def users(folder: str) -> Iterator[tuple[str, str, bool]]:
        for source in importers.get(folder, ()):
            yield (
                project.package_of(source),
                f"imports {project.import_path(folder)}",
                not source.endswith("_test.go"),
            )

    add_dependent_packages(chosen, exporting, users)
    return Selection(chosen=tuple(each for each in chosen.items() if project.files_in(each[0])))


def of_tests(project: GoModule, paths: Collection[str]) -> Selection:
    built = of_build(project, paths, dependents=True)
    if built.everything:
        return built
    chosen = dict(built.chosen)
    for path in paths:
        if "testdata" in project.folders_of(path):
            owner = posixpath.normpath(f"/{path}".partition("/testdata/")[0][1:])
            if not project.tests_in(owner):
                return Selection(everything=f"any test may read {path}")
            chosen.setdefault(owner, f"its tests may read {path}")
            for test in filter(project.is_test, project.built_sources):
                if re.search(r'\.\.[/"].*testdata', project.tree.text(test)):
                    chosen.setdefault(project.package_of(test), "reads the testdata of another folder")
        elif not (any(_readers(project, path)) or is_plain_prose(project, path)):
            return Selection(everything=f"any test may read {path}")
    for test in filter(project.is_test, project.built_sources if chosen else ()):
        if SUBPROCESSES in project.imports(test):
            chosen.setdefault(project.package_of(test), "its tests start programs")
    return Selection(chosen=tuple(each for each in chosen.items() if project.tests_in(each[0])))


def _importers(project: GoModule) -> dict[str, list[str]]:
    found = defaultdict(list)
    for source in project.built_sources:
        for folder in project.imported_packages(source):
            found[folder].append(source)
    return found


def _readers(project: GoModule, path: str) -> Iterator[tuple[str, str]]:
    """The files through which a path enters the build: itself, and those that embed it."""
    is_code = project.speaks(path) or (path.endswith(COMPILED) and project.files_in(project.package_of(path)))
    if is_code and not project.is_hidden(path):
        yield path, f"holds {path}"
        return
    for folder in folders_above(path):
        for source in filter(project.owns, project.files_in(folder)):
            if _embeds(project, source, path):
                yield source, f"embeds {path}"


def _embeds(project: GoModule, source: str, path: str) -> bool:
    written = PATTERN.findall(" ".join(EMBED.findall(project.tree.text(source))))
    patterns = [join(project.package_of(source), each.strip('"`').removeprefix("all:")) for each in written]
    return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in patterns)
