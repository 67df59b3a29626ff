"""Replay in Go."""

import re
from collections.abc import Collection

from narness.api import Dialect, Selection
from narness.languages.go.discipline.finder import GoTests
from narness.languages.go.discipline.reader import GoReader
from narness.languages.go.project import GoProject

CRASH = re.compile(r"^(panic|fatal error): |^the program ended", re.M)


class GoDialect(Dialect[GoProject]):
    reader = GoReader()
    finder = GoTests

    def select(self, project: GoProject, paths: Collection[str]) -> Selection:
        packages = sorted(filter(project.tests_in, set(map(project.package_of, paths))))
        return Selection(chosen=tuple((package, "replayed") for package in packages))

    def is_assertion(self, message: str) -> bool:
        return not CRASH.search(message)

    def mutes(self, line: str) -> bool:
        return line.startswith("os.Exit(0)")


DIALECT = GoDialect()
