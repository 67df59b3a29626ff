"""The tests that a change can affect. Whatever the import graph cannot place widens the selection."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from narness.api import PROSE, FileImpact, Trail, folders_above, join, matches, within
from narness.languages.python import tool_settings
from narness.languages.python.graph import ImportGraph
from narness.languages.python.imports import names_of
from narness.languages.python.package import MIGRATIONS, PythonPackage

DYNAMIC_IMPORT = re.compile(
    r"""\b(?:import_module|__import__)\((?!\s*["']\w[\w.]*["']\s*\))"""
    r"|\b(?:import_(?:string|object|from_string|attribute)|(?:load|resolve)_(?:object|name|module|class)"
    r"|pydoc\.locate|dictConfig|fileConfig|autodiscover\w*|get_model|instantiate)\(|\bfrom pydoc import"
    r"|\b(?:spec_from_file_location|SourceFileLoader|run_module|run_path|walk_packages|iter_modules"
    r"|entry_points|load_setuptools_entrypoints)\("
)
DYNAMIC_HINTS = (
    *("import_", "load_", "resolve_", "pydoc", "Config(", "autodiscover", "get_model", "instantiate"),
    *("spec_from", "FileLoader", "run_module", "run_path", "walk_packages", "iter_modules", "entry_points"),
)
SUBPROCESS_HINTS = ("subprocess", "os.", "pexpect", "pytester", "testdir", "script_runner")
SUBPROCESS = re.compile(
    r"\b(?:subprocess|create_subprocess_\w+|os\.(?:system|popen|spawn\w+|exec[lv]\w*)|pexpect|pytester|testdir"
    r"|script_runner)\b"
)

DJANGO_MODULE = re.compile(
    r"(^|/)((admin|apps|models|settings|urls|tasks)(\.py$|/)|management/commands/|templatetags/)"
)


class PythonImpact(FileImpact):
    def __init__(self, project: PythonPackage, graph: ImportGraph) -> None:
        super().__init__(project, list(filter(project.holds_tests, project.sources)))
        self.project = project
        self.graph = graph

    def starts(self, paths: list[str]) -> list[dict[str, str]]:
        code, sources = [path for path in paths if path.endswith(".py")], self.project.sources
        starts = [dict.fromkeys(code, "changed"), self.readers(paths)]
        if code:
            starts.append(self.matching(DYNAMIC_IMPORT, sources, "imports dynamically", DYNAMIC_HINTS))
            tests = filter(self.project.is_test, sources)
            starts.append(self.matching(SUBPROCESS, tests, "starts subprocesses", SUBPROCESS_HINTS))
        return starts

    def reasons_to_widen(self, paths: list[str]) -> Iterator[str]:
        project = self.project
        if paths and any(word.startswith("--doctest") for word in project.suite.pytest.words("addopts")):
            yield "any file may hold doctests"
        for path in paths:
            if posixpath.basename(path) in ("conftest.py", "setup.py"):
                yield f"{path} can affect any test"
            elif not project.speaks(path) and not self._is_prose(path):
                yield f"{path} is not Python, so any test may depend on it"
        code = [path for path in paths if path.endswith(".py")]
        plugins = self._plugins()
        runner = "Django" if project.suite.unittest_commands else "pytest"
        for path in [*code, *self.dependants(code)]:
            if plugins and plugins & names_of(project, path):
                yield f"{runner} loads {path} for every test"
            elif path in project.suite.scripts:
                yield f"{path} starts every test"
            elif loader := self._loader_of(path):
                yield f"{loader} loads {path} by name, so any test may run it"
        yield from self.unreached(path for path in code if not project.holds_tests(path))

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
        """The modules that the runner's settings have it import."""
        suite = self.project.suite
        settings = suite.pytest
        entry_points = self.project.pyproject.get("project", {}).get("entry-points", {}).get("pytest11", {})
        named = [*settings.option("-p"), *settings.option("--ds"), *settings.words("DJANGO_SETTINGS_MODULE")]
        named += settings.words("django_settings_module")  # an INI file's keys arrive in lower case
        named += filter(None, (each.option("--settings") for each in suite.unittest_commands))
        named += {**os.environ, **suite.variables}.get("DJANGO_SETTINGS_MODULE", "").split()
        return {
            name.partition(":")[0] for name in [*named, *entry_points.values()] if not name.startswith("no:")
        }

    def dependants(self, paths: Collection[str]) -> Trail:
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
