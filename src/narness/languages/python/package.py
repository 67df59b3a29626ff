"""A Python project's files, settings and tools."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from narness.api import (
    AUXILIARY_FOLDERS,
    PRE_COMMIT_CONFIG,
    TEST_FOLDERS,
    Calling,
    Environment,
    Usage,
    decode,
    folders_above,
    matches,
    runs_plain_hook,
    stamp,
    within,
)
from narness.languages.python import (
    PythonLayout,
    dependencies,
    installation,
    managers,
    syntax,
    tasks,
    tool_settings,
)
from narness.languages.python.copies import Copy, Download
from narness.languages.python.graph import ImportGraph
from narness.languages.python.installation import Installation
from narness.languages.python.pytest_settings import PytestSettings
from narness.languages.python.relocation import Relocation
from narness.languages.python.toolbox import Toolbox
from narness.languages.python.workspace import Workspace

if TYPE_CHECKING:
    from narness.languages.python.suite import Suite

TEST_SCRIPTS = ("test.py", "runtests.py", "run_tests.py")
MIGRATIONS = frozenset({"migrations", "alembic"})
TASK_FILES = ("setup.py", "noxfile.py", "toxfile.py", "tasks.py", "fabfile.py", "manage.py", "hatch_build.py")


class PythonPackage(PythonLayout):
    def upstream(self, others: Sequence[Self]) -> Iterator[str]:
        yield from super().upstream(others)
        # An example that requires its parent by name means the release.
        if AUXILIARY_FOLDERS.isdisjoint(self.root.split("/")):
            yield from (other.root for other in others if other.name and self.declares(other.name))
        # The tests at a workspace's top can import every member, declared or not.
        if self._is_workspace and any((self.folder / name).is_dir() for name in TEST_FOLDERS):
            yield from (other.root for other in others if within(other.root, self.root))

    # Its settings

    @property
    def name(self) -> str | None:
        metadata = tool_settings.table(self.pyproject, "project") or self.settings_of("poetry") or {}
        name = metadata.get("name")
        return name if isinstance(name, str) else None

    @property
    def pyproject(self) -> dict[str, Any]:
        return self.tree.toml(self.path("pyproject.toml"))

    @property
    def _is_workspace(self) -> bool:
        return "workspace" in (self.settings_of("uv") or {})

    def settings_of(self, tool: str) -> dict[str, Any] | None:
        """Its `[tool.NAME]` table."""
        return tool_settings.table(self.pyproject, "tool", tool)

    def find_settings(self, tool: str, names: Iterable[str]) -> tool_settings.ToolSettings | None:
        """A tool's settings, from the first of these files that has any, in its folder or else above."""
        return tool_settings.find(self, tool, names)

    def not_excluded_by_ruff(self, paths: Iterable[str], command: str) -> list[str]:
        """ruff passes over the others without a word. `command` is `lint` or `format`."""
        found = self.find_settings("ruff", tool_settings.RUFF_FILES)
        tables = [found.table, tool_settings.table(found.table, command) or {}] if found else []
        patterns = [
            str(glob)
            for each in tables
            for key in ("exclude", "extend-exclude")
            for glob in each.get(key, ())
        ]
        folder = f"{posixpath.dirname(found.path)}/" if found else ""
        return [path for path in paths if not matches(patterns, path.removeprefix(folder))]

    def declares(self, package: str) -> str | None:
        """The file in which the project lists a package as a dependency."""
        return self._dependencies.get(dependencies.canonical(package))

    def has_hook(self, *ids: str) -> str | None:
        """The file in which the project has pre-commit run one of these hooks."""
        return PRE_COMMIT_CONFIG if runs_plain_hook(self.tree, ids) else None

    def has_task(self, command: str) -> str | None:
        """The file in which a task of the project runs this command."""
        return tasks.running(self, command)

    def usage_of(self, calling: Calling) -> Usage:
        if calling not in self._usages:
            self._usages[calling] = Usage(self, calling, lambda regex: tasks.commands(self, regex))
        return self._usages[calling]

    @cached_property
    def _usages(self) -> dict[Calling, Usage]:
        return {}

    def leaves_to_tasks(self, tool: str) -> bool:
        """Whether only a task runner such as tox installs a tool, in an environment of its own."""
        return not self.declares(tool) and any(tool in words for _, words in self.own_tasks(tool))

    def own_tasks(self, mentioning: str) -> Iterator[tuple[str, Sequence[str]]]:
        return ((each.source, each.words) for each in tasks.own_commands(self, mentioning))

    @cached_property
    def _dependencies(self) -> dict[str, str]:
        return dependencies.declared(self)

    @cached_property
    def pytest(self) -> PytestSettings:
        return PytestSettings.of(self)

    @cached_property
    def suite(self) -> Suite:
        from narness.languages.python.suite import Suite

        return Suite(self)

    # Its files

    def holds_tests(self, path: str) -> bool:
        """Whether its runner would look for tests in a file, going by its name."""
        may_hold = path.endswith(".py") and self.is_test(path)
        return self.pytest.finds(path) or (may_hold and self.suite.holds_tests(path))

    def is_test(self, path: str) -> bool:
        name = posixpath.basename(path)
        by_name = name in ("conftest.py", "tests.py") or name.startswith("test_") or name.endswith("_test.py")
        by_place = path in map(self.path, TEST_SCRIPTS)
        return super().is_test(path) or by_place or (by_name and self.speaks(path))

    def needs_tests(self, path: str) -> bool:
        is_migration = not MIGRATIONS.isdisjoint(self.folders_of(path))
        return (
            path.endswith(".py")
            and not (self._runs_tasks(path) or is_migration)
            and super().needs_tests(path)
        )

    def is_script(self, path: str, text: str) -> bool:
        """Some projects start their packages' modules with `#!` too."""
        if not super().is_script(path, text):
            return False
        folder, name = posixpath.split(path)
        is_module = name != "__main__.py" and self.tree.exists(posixpath.join(folder, "__init__.py"))
        return not is_module or os.access(self.tree.root / path, os.X_OK)

    def stands_alone(self, path: str) -> bool:
        """A package that is called `docs` or `scripts` may well be an application."""
        top = self.folders_of(path)[:1]
        is_package = bool(top) and self.tree.exists(self.path(f"{top[0]}/__init__.py"))
        return self._runs_tasks(path) or (super().stands_alone(path) and not is_package)

    def _runs_tasks(self, path: str) -> bool:
        return path in map(self.path, TASK_FILES)

    def transcoded(self, path: str) -> str | None:
        """The text of a module whose coding line is not UTF-8. ruff and ty cannot read such a file."""
        content = self.tree.read(path)
        with suppress(SyntaxError, UnicodeDecodeError):
            if not content.isascii() and (text := decode_source(content)) != decode(content):
                return text
        return None

    def behaviour(self, path: str, text: str) -> object:
        return syntax.behaviour(self.parse(path, text))

    def importers(self, paths: Iterable[str], *, transitive: bool) -> set[str]:
        """The project's files that import these, which may be deleted ones."""
        return set(self._graph.dependants(paths) if transitive else self._graph.importers(list(paths)))

    def tested_from_above(self, paths: Collection[str]) -> Self | None:
        """The project around this one, if it has tests that reach any of these files."""
        return self._workspace.top if self._workspace and self._workspace.tests_reach(paths) else None

    @cached_property
    def _workspace(self) -> Workspace[Self] | None:
        if self.root == ".":
            return None
        return Workspace(
            type(self)(self.tree, self.root_of(self.tree, folders_above(self.root)[0]), self.settings)
        )

    @cached_property
    def _graph(self) -> ImportGraph:
        return ImportGraph(self)

    # Its tools

    @cached_property
    def _installation(self) -> Installation | None:
        checkouts = filter(None, (self.tree.home, self.tree.main))
        folders = [each / folder for each in checkouts for folder in folders_above(self.path("_"))]
        return installation.find(folders, self.settings.interpreter)

    @cached_property
    def _relocation(self) -> Relocation | None:
        return Relocation(self.tree, self._installation) if self._installation else None

    @property
    def pythonpath_by_hand(self) -> str | None:
        """What a command that a person types needs, where the environment points at another checkout."""
        return self._relocation.by_hand() if self._relocation else None

    @cached_property
    def interpreter(self) -> Path | None:
        return self._installation.interpreter if self._installation else None

    def has_module(self, name: str) -> bool:
        """Whether its interpreter can import a top-level module."""
        return self._installation is not None and self._installation.has_module(name)

    def tool_folders(self) -> Sequence[Path]:
        own = [self.interpreter.parent] if self.interpreter else []
        return [*own, *(prefix / "bin" for prefix in self.companions), *installation.path_folders()]

    @property
    def companions(self) -> Sequence[Path]:
        """The other environments that its package manager keeps for it."""
        return self._installation.companions if self._installation else ()

    def find_tool(self, name: str) -> Path | None:
        return self.copy_of(name).program

    def copy_of(self, tool: str) -> Copy:
        """The tool in the version that the project asks for, or else what is wrong."""
        return self._toolbox.copy_of(tool)

    def download_for(self, tool: str) -> Download | None:
        """What `narness init` can fetch, if the project lacks the version that it asks for."""
        return self._toolbox.download_for(tool)

    def install_command(self, packages: Sequence[str]) -> str:
        return managers.add_command(self, self._installation.prefix if self._installation else None, packages)

    @cached_property
    def _toolbox(self) -> Toolbox:
        return Toolbox(self, self._installation)

    def searched(self) -> str:
        return f"{self.interpreter.parent} and PATH" if self.interpreter else "PATH"

    def searched_for_modules(self) -> str:
        """Where `has_module` looks, in words."""
        if self.interpreter:
            return f"the environment of {self.interpreter}"
        return ".venv, venv, the active environment and PATH, which have no Python"

    def environment(self) -> Environment:
        return self._environment

    @cached_property
    def _environment(self) -> Environment:
        variables: dict[str, str | None] = {"PYTHONDONTWRITEBYTECODE": "1"}
        if python := self._installation:
            variables["VIRTUAL_ENV"] = str(python.prefix) if python.is_virtual else None
            if python.is_conda:
                variables["CONDA_PREFIX"] = str(python.prefix)
            variables["PATH"] = os.pathsep.join(map(str, dict.fromkeys(self.tool_folders())))
        return {**variables, **(self._relocation.variables() if self._relocation else {})}

    def installed_packages(self) -> Sequence[Path]:
        return self._installation.package_folders if self._installation else ()

    def outside_sources(self) -> Sequence[Path]:
        return self._relocation.outside_sources() if self._relocation else ()

    def fingerprint(self) -> object:
        # Installing, upgrading or removing a package adds or drops a name. A mere import adds `__pycache__`.
        python = self._installation
        interpreter = python and (str(python.interpreter), stamp(python.interpreter))
        names = {
            str(folder): sorted({*os.listdir(folder)} - {"__pycache__"})
            for folder in filter(Path.is_dir, self.installed_packages())
        }
        return interpreter, names, os.environ.get("PYTHONPATH")
