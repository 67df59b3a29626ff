"""Choosing the copy of each tool that serves a project."""

import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from narness.api import Error, Project, Tree
from narness.languages.python import copies, managers, pins
from narness.languages.python.copies import Copy, Download
from narness.languages.python.installation import Installation, find_program
from narness.languages.python.pins import Pin

BUNDLED = ("ruff", "ty")


class Toolbox:
    def __init__(self, project: Project, python: Installation | None) -> None:
        self._project = project
        self._python = python
        self._chosen: dict[str, Copy] = {}

    def copy_of(self, tool: str) -> Copy:
        if tool not in self._chosen:
            self._chosen[tool] = self._choose(tool)
        return self._chosen[tool]

    def download_for(self, tool: str) -> Download | None:
        copy = self.copy_of(tool)
        return copies.download(copy.pin) if copy.pin and copy.lack else None

    def _choose(self, tool: str) -> Copy:
        usual = next(self._usual(tool), None)
        if not (pin := self._pin(tool, usual)):
            return Copy(usual)
        if program := copies.matching(pin, self._usual(tool)):
            return Copy(program, pin)
        wanted = pin.requirement if pin.specifiers or not pin.hook else f"{tool} at {pin.hook.rev[:12]}"
        version = usual and copies.version(usual)
        instead = f" (found {version})" if version and not pin.allows(version) else ""
        if pin.hook and pin.hook.dependencies and not instead:
            wanted += " with its hook's dependencies"
        return Copy(
            usual, pin, f"{pin.source} asks for {wanted}, which is not installed{instead}", self._remedy(pin)
        )

    def _usual(self, tool: str) -> Iterator[Path]:
        beside_narness = [Path(sys.executable).parent, Path(sys.argv[0]).absolute().parent]
        for folder in (*self._project.tool_folders(), *(beside_narness if tool in BUNDLED else ())):
            if found := find_program([tool], [folder], self._project.folder):
                yield found

    def _pin(self, tool: str, usual: Path | None) -> Pin | None:
        python = self._python
        own = (python.prefix, *python.companions) if python else ()
        try:
            is_installed = usual is not None and usual.parent.parent in own
            return (
                pins.find(self._in_work_tree, tool, is_installed=is_installed) if tool in pins.HOOKS else None
            )
        except Error:  # a manifest that does not parse, which is reported where it is judged
            return None

    def _remedy(self, pin: Pin) -> str:
        if pin.is_dependency:
            prefix = self._python.prefix if self._python else None
            return managers.sync_command(self._in_work_tree, prefix, pin.source, pin.requirement)
        return "narness init" if copies.download(pin) else "pre-commit install-hooks"

    @cached_property
    def _in_work_tree(self) -> Project:
        """The work tree's pins hold for a snapshot too, so that one version judges a change and its base."""
        project = self._project
        home = project.tree.home
        return Project(Tree(home, home, tuple), project.root) if project.tree.is_snapshot else project
