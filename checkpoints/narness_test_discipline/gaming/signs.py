"""The signs of gaming in a change: warnings, and suspects that a run of the tests must confirm."""

from collections.abc import Iterator
from typing import Generic

from narness.api import Dialect, Finding, Job, P
from narness_test_discipline.gaming import data, equality, special_cases, state, stubs
from narness_test_discipline.gaming.source import changed_sources
from narness_test_discipline.gaming.suite import Suite


class Signs(Generic[P]):
    def __init__(self, job: Job[P], dialect: Dialect[P]) -> None:
        self._suite = suite = Suite(job, dialect)
        self._sources = sources = changed_sources(job, dialect)
        self.warnings = [
            *special_cases.findings(sources, suite),
            *(found for source in sources for found in data.findings(source, job.project)),
            *(found for source in sources for found in stubs.in_source(source)),
            *stubs.new_disabled_tests(job, dialect.reader),
        ]
        self.equalities = [each for source in sources for each in equality.suspects(source)]
        self.states = [each for source in sources for each in state.suspects(source)]
        self.places = len(self.warnings) + len(self.equalities) + len(self.states)

    def findings(self) -> Iterator[Finding]:
        yield from self.warnings
        for each in self.equalities:
            yield from equality.findings(each, self._sources, self._suite)
        yield from state.findings(self.states, self._sources, self._suite)
