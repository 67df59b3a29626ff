"""A Rust project, with what a change to it can affect."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property

from narness.api import Change, Finding, Selection
from narness.languages.rust import impact, invariants
from narness.languages.rust.usage import Usages
from narness.languages.rust.workspace import RustWorkspace


class RustProject(RustWorkspace):
    @cached_property
    def usages(self) -> Usages:
        return Usages(self)

    def cargo_args(self, purpose: str = "test") -> tuple[str, ...]:
        """Those of narness's configuration, or else the features that the project's own command turns on."""
        return self.settings.cargo_args or self.usages.of(purpose).features

    def breaches(self, path: str) -> Iterable[Finding]:
        return invariants.breaches(self, path)

    def affected_builds(self, paths: Collection[str], *, dependents: bool) -> Selection:
        """The packages whose build reads these files."""
        return impact.of_build(self, paths, dependents=dependents)

    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return impact.of_tests(self, paths)
