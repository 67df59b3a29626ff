"""The tests that a change can affect. Whatever the import graph cannot place widens the selection."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from narness.languages.python import tool_settings
from narness.languages.python.graph import ImportGraph
from narness.languages.python.imports import names_of
from narness.languages.trails import Trail, choose
from narness.model.change import Change
from narness.model.project import PROSE, Selection, folders_above, join, within
from narness.system.globs import matches

if TYPE_CHECKING:
    from narness.languages.python.project import PythonProject

DYNAMIC_IMPORT = re.compile(
    r"""\b(?:import_module|__import__)\((?!\s*["']\w[\w.]*["']\s*\))"""
    r"|\b(?:import_(?:string|object|from_string|attribute)|(?:load|resolve)_(?:object|name|module|class)"
    r"|pydoc\.locate|dictConfig|fileConfig|autodiscover\w*|get_model|instantiate)\(|\bfrom pydoc import"
    r"|\b(?:spec_from_file_location|SourceFileLoader|run_module|run_path|walk_packages|iter_modules"
    r"|entry_points|load_setuptools_entrypoints)\("
)
SUBPROCESS = re.compile(
    r"\b(?:subprocess|create_subprocess_\w+|os\.(?:system|popen|spawn\w+|exec[lv]\w*)|pexpect|pytester|testdir"
    r"|script_runner)\b"
)

MIGRATIONS = frozenset({"migrations", "alembic"})
DJANGO_MODULE = re.compile(
    r"(^|/)((admin|apps|models|settings|urls|tasks)(\.py$|/)|management/commands/|templatetags/)"
)


def select(
    project: PythonProject, graph: ImportGraph, paths: Collection[str], change: Change | None
) -> Selection:
    if change is None and len(paths) >= len(project.files):
        return Selection(everything="every file is in scope")
    return _Selector(project, graph).select(sorted(paths))


class _Selector:
    def __init__(self, project: PythonProject, graph: ImportGraph) -> None:
        self.project = project
        self.graph = graph
        self.tests = list(filter(project.holds_tests, project.sources))

    def select(self, paths: list[str]) -> Selection:
        if reason := next(self._reasons_to_widen(paths), None):
            return Selection(everything=reason)
        code = [path for path in paths if path.endswith(".py")]
        starts = [dict.fromkeys(code, "changed"), self._readers(paths)]
        if code:
            starts.append(self._matching(DYNAMIC_IMPORT, self.project.sources, "imports dynamically"))
            helpers = list(filter(self.project.is_test, self.project.sources))
            starts.append(self._matching(SUBPROCESS, helpers, "starts subprocesses"))
        return Selection(chosen=choose(self.tests, starts, self._reach))

    def _reasons_to_widen(self, paths: list[str]) -> Iterator[str]:
        project = self.project
        if paths and any(word.startswith("--doctest") for word in project.pytest.words("addopts")):
            yield "any file may hold doctests"
        for path in paths:
            if posixpath.basename(path) in ("conftest.py", "setup.py"):
                yield f"{path} can affect any test"
            elif not project.speaks(path) and not self._is_prose(path):
                yield f"{path} is not Python, so any test may depend on it"
        code = [path for path in paths if path.endswith(".py")]
        plugins = self._plugins()
        for path in [*code, *self._reach(code)]:
            if plugins and plugins & names_of(project, path):
                yield f"pytest loads {path} for every test"
            elif loader := self._loader_of(path):
                yield f"{loader} loads {path} by name, so any test may run it"
        for path in code:
            # A framework may load it by convention, or a test may read it as data.
            is_loaded = not project.holds_tests(path) and (
                project.is_test(path) or not project.stands_alone(path)
            )
            if is_loaded and self._reach([path]).keys().isdisjoint(self.tests):
                yield f"no test imports {path}, so any may load it another way"

    def _loader_of(self, path: str) -> str | None:
        """What imports a module by its name or its place, whether or not a test imports it too."""
        project = self.project
        if project.holds_tests(path) or project.stands_alone(path):
            return None
        if not MIGRATIONS.isdisjoint(project.folders_of(path)):
            return "the migration tool"
        if DJANGO_MODULE.search(path) and self._uses_django:
            return "Django"
        return (
            "an entry point" if self._entry_points and self._entry_points & names_of(project, path) else None
        )

    @cached_property
    def _uses_django(self) -> bool:
        project = self.project
        return bool(
            project.declares("django") or project.nearest(["manage.py"]) or project.has_module("django")
        )

    @cached_property
    def _entry_points(self) -> set[str]:
        groups = tool_settings.table(self.project.pyproject, "project", "entry-points") or {}
        tables = filter(None, (tool_settings.table(groups, name) for name in groups if "scripts" not in name))
        return {str(target).partition(":")[0].strip() for table in tables for target in table.values()}

    def _is_prose(self, path: str) -> bool:
        in_package = any(self.project.tree.exists(join(each, "__init__.py")) for each in folders_above(path))
        return matches(PROSE, path) and not in_package and not self.project.is_test(path)

    def _plugins(self) -> set[str]:
        """The modules that pytest's settings have it import."""
        settings = self.project.pytest
        entry_points = self.project.pyproject.get("project", {}).get("entry-points", {}).get("pytest11", {})
        named = [*settings.option("-p"), *settings.option("--ds"), *settings.words("DJANGO_SETTINGS_MODULE")]
        named += settings.words("django_settings_module")  # an INI file's keys arrive in lower case
        return {
            name.partition(":")[0] for name in [*named, *entry_points.values()] if not name.startswith("no:")
        }

    def _readers(self, paths: list[str]) -> dict[str, str]:
        """The files that name a document or a script among these, and so may read or run it."""
        paths = [
            path for path in paths if not self.project.needs_tests(path) and not self.project.is_test(path)
        ]
        return {
            file: f"names {path}"
            for file in (self.project.sources if paths else ())
            for text in [self.project.tree.text(file)]
            for path in paths
            if posixpath.basename(path) in text
        }

    def _matching(self, pattern: re.Pattern[str], files: Collection[str], reason: str) -> dict[str, str]:
        return {file: reason for file in files if pattern.search(self.project.tree.text(file))}

    def _reach(self, paths: Collection[str]) -> Trail:
        return self.graph.dependants(paths, self._users)

    def _users(self, paths: Collection[str]) -> Trail:
        """Importers, and the tests that a conftest.py serves without their importing it."""
        served = {
            test: path
            for path in paths
            if posixpath.basename(path) == "conftest.py"
            for test in self.tests
            if within(test, folders_above(path)[0])
        }
        return served | self.graph.all_importers(paths)
