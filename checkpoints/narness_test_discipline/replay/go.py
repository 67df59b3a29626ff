"""Replay in Go."""

import re
from collections.abc import Collection

from narness.api import GoProject, Selection
from narness_test_discipline.reading.go import GoReader
from narness_test_discipline.replay.dialect import Dialect

CRASH = re.compile(r"^(panic|fatal error): |^the program ended", re.M)


class GoDialect(Dialect[GoProject]):
    reader = GoReader()

    def select(self, project: GoProject, paths: Collection[str]) -> Selection:
        packages = sorted(filter(project.tests_in, set(map(project.package_of, paths))))
        return Selection(chosen=tuple((package, "replayed") for package in packages))

    def is_assertion(self, message: str) -> bool:
        return not CRASH.search(message)

    def mutes(self, line: str) -> bool:
        return line.startswith("os.Exit(0)")
