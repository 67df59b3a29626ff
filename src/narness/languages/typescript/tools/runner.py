"""What the runners that narness gives a reporter have in common."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import MappingProxyType

from narness.api import (
    Finding,
    Instrument,
    Job,
    Runner,
    Selection,
    Skip,
    TestCase,
    Unavailable,
    matches,
    reached_by_tests,
)
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.steps import check_other_steps

INJECTED = Path(__file__).parent / "injected"
MOST_FILTERS = 500  # past this the command line may not fit, so the whole suite runs
TIER_NAMES = {
    "e2e": re.compile(r"(^|[/.])(tests?[-_])?(e2e|end[-_]to[-_]end)([-_](test|spec)s?)?[/.]"),
    "integration": re.compile(r"(^|[/.])(tests?[-_])?integration([-_](test|spec)s?)?[/.]"),
}


class NodeRunner(Runner[TypeScriptProject]):
    """An instrument's NARNESS_COVERAGE is a folder, for what the coverage checkpoint will read."""

    language = "typescript"
    shared_settings = MappingProxyType({"package.json": ("scripts", "jest", "mocha")})
    reporter: str

    def cases(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None
    ) -> list[TestCase]:
        """Run these test files, or with none the whole suite."""
        raise NotImplementedError

    def copy_reporter(self, job: Job[TypeScriptProject]) -> Path:
        """From its own place, a project's settings could transform or refuse it."""
        return Path(shutil.copy(INJECTED / self.reporter, job.temp))

    def keeps_settings_in(self, path: str) -> bool:
        return matches([f"{self.tool}.*config.*", f".{self.tool}rc.*"], path) or super().keeps_settings_in(
            path
        )

    def reads(self, job: Job[TypeScriptProject]) -> list[str]:
        return reached_by_tests(job)

    def named(self, project: TypeScriptProject) -> str | None:
        return project.suite.source if project.suite.runner == self.tool else None

    def plan(self, job: Job[TypeScriptProject]) -> str:
        if not (job.project.suite.files or job.project.suite.calls):
            raise Unavailable(
                "narness knows none of its tests" if job.project.has_tests() else "the project has no tests"
            )
        return super().plan(job)

    def run(self, job: Job[TypeScriptProject]) -> Iterator[Finding]:
        yield from super().run(job)
        job.notes += job.project.suite.left_out(self.tool)
        yield from check_other_steps(job)

    def execute(
        self, job: Job[TypeScriptProject], selected: Selection, instrument: Instrument
    ) -> Sequence[TestCase]:
        cases = self.outcomes(job, selected, instrument.env.get("NARNESS_COVERAGE"))
        if not cases:
            if selected.everything and not job.tier:
                raise Unavailable(f"{self.tool} found no tests")
            raise Skip(f"{self.tool} runs none of the chosen files")
        return cases

    def outcomes(
        self, job: Job[TypeScriptProject], selected: Selection, coverage: str | None
    ) -> list[TestCase]:
        return self.cases(job, self.named_files(job, selected), coverage)

    def named_files(self, job: Job[TypeScriptProject], selected: Selection) -> list[str]:
        """Those to name to the runner, or none for the whole suite."""
        files = [path for path, _ in selected.chosen]
        if job.tier:
            files = [path for path in files or job.project.suite.files if _tier(job, path) == job.tier]
            if not files:
                raise Skip(f"no {'' if selected.everything else 'affected '}test is in the {job.tier} tier")
        return files if len(files) <= MOST_FILTERS else []


def _tier(job: Job[TypeScriptProject], path: str) -> str:
    return next((tier for tier, names in TIER_NAMES.items() if names.search(job.argument(path))), "unit")
