"""The check: does the changed source do its job, or only what its tests ask?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from narness.api import Finding, Job, P, Skip, count
from narness_test_discipline.base import DialectCheck

if TYPE_CHECKING:
    from narness_test_discipline.gaming.signs import Signs


class Gaming(DialectCheck[P]):
    tool = "gaming"

    def plan(self, job: Job[P]) -> str:
        if job.form != "full":
            raise Skip("only the full form looks for source that games its tests")
        if not (job.change and self.dialect.gaming()):
            raise Skip("there is no change to read")
        if not (places := self._signs(job).places):
            raise Skip("the change shows no sign of gaming its tests")
        return f"{count(places, 'place')} where the change may game its tests"

    def reads(self, job: Job[P]) -> Iterable[str]:
        return ()

    def run(self, job: Job[P]) -> Iterable[Finding]:
        return self._signs(job).findings()

    def _signs(self, job: Job[P]) -> Signs[P]:
        from narness_test_discipline.gaming.signs import Signs

        if job not in (read := job.project.kept.setdefault(Gaming, {})):
            read[job] = Signs(job, self.dialect)
        signs: Signs[P] = read[job]
        return signs
