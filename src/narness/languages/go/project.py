"""A Go project, with what a change to it can affect."""

from __future__ import annotations

from collections.abc import Collection

from narness.api import (
    Change,
    Selection,
)
from narness.languages.go import impact
from narness.languages.go.module import GoModule


class GoProject(GoModule):
    def affected_builds(self, paths: Collection[str], *, dependents: bool) -> Selection:
        """The packages whose build reads these files."""
        return impact.of_build(self, paths, dependents=dependents)

    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return impact.of_tests(self, paths)
