"""How a project runs its tests: with which runner, arguments and variables."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from narness.api import Invocation, join, within
from narness.languages.python import tasks
from narness.languages.python.pytest_settings import PytestSettings
from narness.languages.python.suite import pytest_arguments, variables
from narness.languages.python.suite.command import MENTION, Command, as_test_command

if TYPE_CHECKING:
    from narness.languages.python.package import PythonPackage

NEEDS_PYTEST = re.compile(r"^((async )?def test\w*\(|class Test\w*(\(\))?:|(import|from) pytest\b)", re.M)
HAS_TEST_CASE = re.compile(r"^class \w+\([^)]*Test", re.M)
RUNS_PYTEST = re.compile(r"\b(import|from) pytest\b|[\"']pytest[\"']")
SCRIPTS = ("runtests.py", "run_tests.py", "tests/runtests.py")


class Suite:
    def __init__(self, project: PythonPackage) -> None:
        self._project = project

    @cached_property
    def unittest_commands(self) -> Sequence[Command]:
        """What runs the tests through unittest or Django's runner. Empty if pytest runs them."""
        project = self._project
        lacks_pytest = not project.has_module("pytest") and project.leaves_to_tasks("pytest")
        names_pytest = not lacks_pytest and (project.pytest.path or project.declares("pytest"))
        if self._given_pytest and (names_pytest or project.has_module("pytest")):
            return ()
        if names_pytest and self._needs_pytest:
            return ()
        if given := self._given_unittest:
            return given
        if (
            (names_pytest and project.pytest.path)
            or project.declares("pytest-django")
            or not self._test_cases
        ):
            return ()
        if own := self._own_script():
            return own
        pytest_serves = names_pytest or project.has_module("pytest")
        if self._needs_pytest or (pytest_serves and all(map(project.pytest.finds, self._test_cases))):
            return ()
        return self._discovery()

    def for_unittest(self) -> Sequence[Command]:
        """The same, also where only narness's configuration chose unittest."""
        return self.unittest_commands or self._given_unittest or self._own_script() or self._discovery()

    @cached_property
    def pytest_options(self) -> Sequence[str]:
        return pytest_arguments.options(self._pytest_here)

    @cached_property
    def pytest_paths(self) -> Sequence[str]:
        return pytest_arguments.paths(self._project, self._pytest_here)

    @cached_property
    def pytest(self) -> PytestSettings:
        """pytest's settings, with what the project's commands add to them."""
        given = [*self.pytest_options, *pytest_arguments.coverage_options(self._pytest_here)]
        settings = self._project.pytest
        return replace(settings, values={**settings.values, "addopts": [*settings.words("addopts"), *given]})

    @cached_property
    def variables(self) -> dict[str, str]:
        """What the project sets for its tests. A variable that the person has set stays as it is."""
        commands = self.unittest_commands or self._given_pytest
        own = [each.invocation for each in commands if each.invocation]
        return variables.shared_by_runs(own, self._invocations, self._project.tree.root)

    @property
    def scripts(self) -> list[str]:
        """The project's files that start every run."""
        return [each.script for each in self.unittest_commands if each.script]

    def summary(self) -> object:
        """Plain data for all of this, since the files that it comes from may lie outside the project."""
        commands = [(each.folder, each.python_options, each.words) for each in self.unittest_commands]
        variables = repr(self.variables).replace(str(self._project.tree.root), "")
        return commands, self.pytest.words("addopts"), self.pytest_paths, variables

    def holds_tests(self, path: str) -> bool:
        """Whether the runner takes tests from a file in which pytest would not look by itself."""
        relative = posixpath.relpath(path, self._project.root)
        if not self.unittest_commands:
            return relative in self.pytest_paths
        name = posixpath.basename(path)
        return any(fnmatchcase(name, each.pattern) for each in self.unittest_commands)

    # What the project says

    @cached_property
    def _invocations(self) -> list[Invocation]:
        return list(tasks.commands(self._project, MENTION))

    @cached_property
    def _given(self) -> list[Command]:
        found = []
        for command in filter(None, map(as_test_command, self._invocations)):
            script = self._project.tree.text(command.script) if command.script else ""
            if not self._project.owns(command.script or join(command.folder, "_")):
                continue
            if RUNS_PYTEST.search(script):
                found.append(replace(command, words=("-m", "pytest")))
            elif not command.script or re.search(r"unittest|django|TestCase", script):
                found.append(command)
        return found

    @cached_property
    def _given_pytest(self) -> list[Command]:
        return [each for each in self._given if each.is_pytest]

    @cached_property
    def _pytest_here(self) -> list[Command]:
        """A command that starts in another folder counts, but its paths would be wrong here."""
        root = self._project.root
        return [e if e.folder == root else replace(e, words=e.words[:2]) for e in self._given_pytest]

    @cached_property
    def _given_unittest(self) -> list[Command]:
        """The first command, with those of its file that differ only in the tests that they name."""
        usable = [each for each in self._given if not each.is_pytest and each.is_known]
        usable.sort(key=lambda each: bool(each.invocation and each.invocation.has_services))
        alike = {each.words: each for each in reversed(usable) if each.is_like(usable[0])}
        return list(reversed(alike.values()))

    # What its files suggest

    @cached_property
    def _tests(self) -> dict[str, str]:
        project = self._project
        own = (path for path in project.sources if project.is_test(path) and not project.stands_alone(path))
        return {path: project.tree.text(path) for path in own}

    @cached_property
    def _needs_pytest(self) -> bool:
        return any(NEEDS_PYTEST.search(text) for text in self._tests.values())

    @cached_property
    def _test_cases(self) -> list[str]:
        return [
            path
            for path, text in self._tests.items()
            if re.search(r"(^|/)test[^/]*$|_tests?\.py$", path) and HAS_TEST_CASE.search(text)
        ]

    def _own_script(self) -> list[Command]:
        project = self._project
        for name in SCRIPTS:
            if (text := project.tree.text(project.path(name))) and not RUNS_PYTEST.search(text):
                return [Command(project.root, (name,))]
        managers = (path for path in project.sources if posixpath.basename(path) == "manage.py")
        folders = sorted((posixpath.dirname(path) or "." for path in managers), key=len)
        inside = (each for each in folders if all(within(path, each) for path in self._test_cases))
        return [Command(folder, ("manage.py", "test")) for folder in inside][:1]

    def _discovery(self) -> list[Command]:
        """unittest enters only packages, so each folder that is none needs a command of its own."""
        root, tree = self._project.root, self._project.tree
        commands: dict[tuple[str, ...], None] = {}
        for path in self._test_cases:
            top, name = posixpath.split(path)
            while top not in ("", root) and tree.exists(join(top, "__init__.py")):
                top = posixpath.dirname(top)
            start = posixpath.relpath(top or ".", root)
            pattern = () if name.startswith("test") else ("-p", f"*{name[name.rindex('_') :]}")
            commands[*(() if start == "." else ("-s", start)), *pattern] = None
        return [Command(root, ("-m", "unittest", "discover", *words)) for words in commands or [()]]
