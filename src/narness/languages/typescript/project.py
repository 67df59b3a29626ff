"""A TypeScript project, with what a change to it can affect."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from narness.api import Change, Job, Selection
from narness.languages.typescript import affected
from narness.languages.typescript.checker_calls import calls_of
from narness.languages.typescript.graph import ImportGraph
from narness.languages.typescript.package import TEST_FILE, TypeScriptPackage
from narness.languages.typescript.suite import Suite

TEST_HELPER = re.compile(
    r"(^|/)(__mocks__|__fixtures__|__snapshots__)/|(^|/)(setupTests|(vitest|jest)\.setup)\."
)


class TypeScriptProject(TypeScriptPackage):
    def is_test(self, path: str) -> bool:
        is_named_so = bool(TEST_FILE.search(path) or TEST_HELPER.search(path))
        suite = self.suite
        return is_named_so or super().is_test(path) or suite.is_helper(path) or suite.is_named_as_test(path)

    @cached_property
    def suite(self) -> Suite:
        return Suite(self)

    def has_tests(self) -> bool:
        """A test script counts, unless it is npm's placeholder, a checker or a call of other scripts."""
        return super().has_tests() or self.suite.runner == "script" or bool(self.suite.calls)

    def own_tasks(self, mentioning: str) -> Iterator[tuple[str, Sequence[str]]]:
        """The test checkpoint answers for the steps of the `test` script."""
        in_test = {step.program for step in self.suite.steps}
        for program in {*mentioning.split("|")} - in_test:
            yield from ((call.manifest, (program, *call.words)) for call in calls_of(self, program))

    def importers(self, paths: Iterable[str], *, transitive: bool) -> set[str]:
        """The project's files that import these, which may be deleted ones."""
        return set(self._graph.dependants(paths) if transitive else self._graph.importers(list(paths)))

    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return affected.TypeScriptImpact(self, self.suite, self._graph).select(paths, change)

    @cached_property
    def _graph(self) -> ImportGraph:
        return ImportGraph(self)


TypeScriptJob = Job[TypeScriptProject]
