"""A Go project, with what a change to it can affect."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from narness.api import Change, Selection
from narness.languages.go import impact, usage
from narness.languages.go.module import GoModule


class GoProject(GoModule):
    @cached_property
    def usages(self) -> dict[usage.Purpose, usage.Usage]:
        return usage.of(self)

    def usage_for(self, purpose: usage.Purpose) -> usage.Usage:
        """How the project runs a tool. `tags` in narness's configuration replace those that it passes."""
        found = self.usages.get(purpose) or self.usages.get("test")
        if not found:  # the variables of a build are those of a release
            tagged = (self.usages[each].tags for each in ("vet", "build") if each in self.usages)
            found = usage.Usage(next(tagged, ()))
        return usage.Usage(self.settings.tags or found.tags, found.variables)

    def affected_builds(self, paths: Collection[str], *, dependents: bool) -> Selection:
        """The packages whose build reads these files."""
        return impact.of_build(self, paths, dependents=dependents)

    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return impact.of_tests(self, paths)
