"""A workspace may keep its members' tests at its top."""

from collections.abc import Collection
from typing import Generic

from narness.api import P, Project, within
from narness.languages.python.graph import ImportGraph


class _Whole(Project):
    """A project with those inside it, since a test may reach one member through another."""

    suffixes = (".py", ".pyi")

    def owns(self, path: str) -> bool:
        return within(path, self.root)


class Workspace(Generic[P]):
    def __init__(self, top: P) -> None:
        self.top = top
        self._graph = ImportGraph(_Whole(top.tree, top.root))

    def tests_reach(self, paths: Collection[str]) -> bool:
        """Whether the top's own tests import any of these files of its members, directly or not."""
        return any(self.top.owns(path) and self.top.is_test(path) for path in self._graph.dependants(paths))
