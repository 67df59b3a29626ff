"""A Python project, with what a change to it can affect."""

from __future__ import annotations

from collections.abc import Collection

from narness.api import Change, Job, Selection
from narness.languages.python import affected
from narness.languages.python.package import PythonPackage


class PythonProject(PythonPackage):
    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return affected.PythonImpact(self, self._graph).select(paths, change)


PythonJob = Job[PythonProject]
