"""A Rust project, with what a change to it can affect."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from narness.api import (
    Change,
    Finding,
    Selection,
)
from narness.languages.rust import impact, invariants
from narness.languages.rust.workspace import RustWorkspace


class RustProject(RustWorkspace):
    def breaches(self, path: str) -> Iterable[Finding]:
        return invariants.breaches(self, path)

    def affected_builds(self, paths: Collection[str], *, dependents: bool) -> Selection:
        """The packages whose build reads these files."""
        return impact.of_build(self, paths, dependents=dependents)

    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return impact.of_tests(self, paths)
