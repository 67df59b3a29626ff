"""vitest and jest run under a probe, and then only the test files that used something which has changed."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from narness.api import Error, Job, Observed, Record, Selection, TestCase, selection
from narness.languages.typescript.outliner import TypeScriptOutliner
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.measures import Measures
from narness.languages.typescript.tools.runner import INJECTED, NodeRunner
from narness.languages.typescript.tools.uses import read_uses

RED = ("failed", "broken")
MOST_NAMED = 500  # files, in a variable


class RecordedRunner(NodeRunner):
    probe: str

    def cases_with(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None, env: Mapping[str, str]
    ) -> list[TestCase]:
        """`cases`, with variables for the reporter."""
        raise NotImplementedError

    def cases(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None
    ) -> list[TestCase]:
        return self.cases_with(job, files, coverage, {})

    def explain(self, job: Job[TypeScriptProject]) -> str:
        record = Record.of(self, job, selection(job), TypeScriptOutliner(job.project))
        return record.explain() if record else ""

    def outcomes(
        self, job: Job[TypeScriptProject], selected: Selection, coverage: str | None
    ) -> list[TestCase]:
        outliner = TypeScriptOutliner(job.project)
        if not (record := Record.of(self, job, selected, outliner)):
            return super().outcomes(job, selected, coverage)
        measures = Measures(job, record, outliner)
        if coverage:
            measures.require_tests()
        (folder := job.temp / "uses").mkdir()
        cases: list[TestCase] = []
        try:
            if record.selected:
                env = self._probing(job, record, folder)
                cases = self.cases_with(job, self.named_files(job, record.selected), coverage, env)
            doubted = self._passing_unprobed(job, cases, is_measured=bool(coverage))
        except Error:
            if job.supervisor.objection():
                raise
            doubted = ["the run"]
        if doubted:  # the probe may be what failed it, so the verdict comes from a run without
            cases = super().outcomes(job, selected, coverage)
            if not any(case.id in doubted and case.outcome in RED for case in cases):
                record.misled([])
                job.notes.append(f"{doubted[0]} failed at first, and passed once nothing was recorded")
            return cases
        uses = read_uses(job, outliner, folder)
        if coverage:
            ran = {case.path: uses.get(case.path, set()) for case in cases if case.outcome != "skipped"}
            measures.add(Path(coverage), ran | uses)
        followed = {use.removesuffix("::") for used in uses.values() for use in used if use.endswith("::")}
        tests = {case.id: uses[case.path] for case in cases if case.path in uses}
        return measures.with_lines(record.complete(cases, Observed(followed, tests)))

    def _probing(self, job: Job[TypeScriptProject], record: Record, folder: Path) -> dict[str, str]:
        # Runners transform nothing in a node_modules, and jest's cache needs the path to stay the same.
        (home := job.scratch / "node_modules/narness").mkdir(parents=True, exist_ok=True)
        for name in (self.probe, "narness_probe.cjs"):
            shutil.copy(INJECTED / name, home)
        env = {"NARNESS_PROBE": str(home / self.probe), "NARNESS_USES": str(folder)}
        lists = {"NARNESS_FIRST": record.failed} | (
            {} if record.is_full else {"NARNESS_MEASURED": record.changed_lines}
        )
        for name, paths in lists.items():
            if len(paths) <= MOST_NAMED:
                env[name] = json.dumps([str(job.tree.root / path) for path in paths])
        return env

    def _passing_unprobed(
        self, job: Job[TypeScriptProject], cases: Sequence[TestCase], *, is_measured: bool
    ) -> list[str]:
        """The gate itself repeats a test that fails under coverage."""
        red = [case for case in cases if case.outcome in (("broken",) if is_measured else RED)]
        if not red:
            return []
        files = Selection(chosen=tuple({(case.path, "failed") for case in red}))
        again = super().outcomes(replace(job, notes=[], gaps={}), files, None)
        confirmed = {case.id for case in again if case.outcome in RED}
        return [case.id for case in red if case.id not in confirmed]
