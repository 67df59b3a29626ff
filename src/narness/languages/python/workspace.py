"""A workspace may keep its members' tests at its top."""

from collections.abc import Collection

from narness.languages.python.graph import ImportGraph
from narness.model.project import Project, within


class _Whole(Project):
    """A project with those inside it, since a test may reach one member through another."""

    suffixes = (".py", ".pyi")

    def owns(self, path: str) -> bool:
        return within(path, self.root)


def tests_reach(top: Project, paths: Collection[str]) -> bool:
    """Whether a project's own tests import any of these files of its members, directly or not."""
    reached = ImportGraph(_Whole(top.tree, top.root)).dependants(paths)
    return any(top.owns(path) and top.is_test(path) for path in reached)
