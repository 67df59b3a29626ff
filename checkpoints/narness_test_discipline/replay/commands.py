"""Replay for the tests that `[[commands]]` run, in whatever language."""

from collections.abc import Collection, Sequence

from narness.api import Dialect, Edit, Project, Reader, Selection, Side, Test, looks_like_test


class NoReader(Reader[Project]):
    language = None
    comment = ""

    def tests(self, project: Project, path: str, text: str) -> Sequence[Test]:
        return ()


class CommandDialect(Dialect[Project]):
    reader = NoReader()

    def side(self, project: Project, edit: Edit, path: str) -> Side:
        return "tests" if looks_like_test(path) else super().side(project, edit, path)

    def select(self, project: Project, paths: Collection[str]) -> Selection:
        return Selection(everything="a command runs all its tests")

    def is_assertion(self, message: str) -> bool:
        return "assert" in message.lower() or "expected" in message.lower()
