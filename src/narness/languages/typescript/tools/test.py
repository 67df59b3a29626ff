"""vitest and jest, each with a reporter of ours that writes the same report."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType

from narness.api import (
    Finding,
    Instrument,
    Job,
    Output,
    Runner,
    Selection,
    Skip,
    TestCase,
    Unavailable,
    matches,
    reached_by_tests,
)
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.cases import read_cases

INJECTED = Path(__file__).parent / "injected"
MOST_FILTERS = 500  # past this the command line may not fit, so the whole suite runs
TIER_NAMES = {
    "e2e": re.compile(r"(^|[/.])(tests?[-_])?(e2e|end[-_]to[-_]end)([-_](test|spec)s?)?[/.]"),
    "integration": re.compile(r"(^|[/.])(tests?[-_])?integration([-_](test|spec)s?)?[/.]"),
}


class NodeRunner(Runner[TypeScriptProject]):
    """An instrument's NARNESS_COVERAGE is a folder, to get Istanbul's report and the project's threshold."""

    language = "typescript"
    shared_settings = MappingProxyType({"package.json": ("scripts", "jest")})
    reporter: str

    def options(self, job: Job[TypeScriptProject], reporter: Path, coverage: str | None) -> Iterator[str]:
        raise NotImplementedError

    def filter(self, file: Path) -> str:
        """The argument that picks a file or folder from those which the project's settings include."""
        raise NotImplementedError

    def keeps_settings_in(self, path: str) -> bool:
        return matches([f"{self.tool}.*config.*"], path) or super().keeps_settings_in(path)

    def reads(self, job: Job[TypeScriptProject]) -> list[str]:
        return reached_by_tests(job)

    def named(self, project: TypeScriptProject) -> str | None:
        return project.suite.source if project.suite.runner == self.tool else None

    def plan(self, job: Job[TypeScriptProject]) -> str:
        if self.tool != job.options.tools.get(self.language):
            job.project.suite.expect_supported()
        if not job.project.suite.files:
            raise Unavailable(
                "narness knows none of its tests" if job.project.has_tests() else "the project has no tests"
            )
        return super().plan(job)

    def run(self, job: Job[TypeScriptProject]) -> Iterator[Finding]:
        yield from super().run(job)
        suite = job.project.suite
        job.notes += suite.left_out(self.tool)
        if other := suite.other_runner:
            advice = 'add a `[[commands]]` entry to narness.toml that runs it, with checkpoint = "test"'
            job.pass_over(
                [suite.source], f"the test script also runs {other}, which narness does not; {advice}"
            )

    def execute(
        self, job: Job[TypeScriptProject], selected: Selection, instrument: Instrument
    ) -> Sequence[TestCase]:
        files = [path for path, _ in selected.chosen]
        if job.tier:
            files = [path for path in files or job.project.suite.files if _tier(job, path) == job.tier]
            if not files:
                raise Skip(f"no {'' if selected.everything else 'affected '}test is in the {job.tier} tier")
        coverage = instrument.env.get("NARNESS_COVERAGE")
        output = self.launch(job, files if len(files) <= MOST_FILTERS else [], coverage)
        report = json.loads(job.read_report(job.temp / "report.json", output))
        cases = read_cases(job, self.tool, report, output)
        if output.code and all(case.outcome in ("passed", "skipped") for case in cases):
            raise output.failure(f"exited {output.code}, though no test failed")
        if not cases:
            if selected.everything and not job.tier:
                raise Unavailable(f"{self.tool} found no tests")
            raise Skip(f"{self.tool} runs none of the chosen files")
        if coverage:
            Path(coverage, "threshold.json").write_text(json.dumps(report.get("threshold")))
        return cases

    def launch(self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None) -> Output:
        # A copy: from its own place, a project's settings could transform or refuse it.
        reporter = Path(shutil.copy(INJECTED / self.reporter, job.temp))
        project, host = job.project, job.project.suite.host
        call = project.suite.call(self.tool)
        filters = [self.filter(job.tree.root / path) for path in files]
        if host is not project and not filters:
            filters = [self.filter(project.folder) + "/"]
        env = {**call.env, "NARNESS_REPORT": str(job.temp / "report.json")}
        options = self.options(job, reporter, coverage)
        return job.run(job.tool, *call.args, *options, *filters, env=env, ok=None, cwd=host.folder)


class Vitest(NodeRunner):
    tool = "vitest"
    install = "npm install --save-dev vitest"
    default = True
    reporter = "narness_vitest.mjs"

    def options(self, job: Job[TypeScriptProject], reporter: Path, coverage: str | None) -> Iterator[str]:
        yield from (f"--reporter={reporter}", "--no-cache", "--passWithNoTests", "--bail=0", "--allowOnly")
        providers = job.project.suite.coverage_providers()
        if not (coverage and providers):
            yield "--coverage.enabled=false"
            return
        yield from ("--coverage.enabled=true", "--coverage.reporter=json", "--coverage.reportOnFailure=true")
        yield f"--coverage.reportsDirectory={coverage}"
        if len(providers) == 1:
            yield f"--coverage.provider={providers[0]}"

    def filter(self, file: Path) -> str:
        return str(file)

    def launch(self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None) -> Output:
        # Vite compiles its settings in this folder, and leaves it behind empty.
        drafts = [above / "node_modules/.vite-temp" for above in (job.project.folder / "_").parents]
        ours = [folder for folder in drafts if folder.is_relative_to(job.tree.root) and not folder.exists()]
        try:
            return super().launch(job, files, coverage)
        finally:
            for folder in ours:
                with suppress(OSError):
                    folder.rmdir()


class Jest(NodeRunner):
    tool = "jest"
    install = "npm install --save-dev jest"
    default = True
    reporter = "narness_jest.cjs"

    def options(self, job: Job[TypeScriptProject], reporter: Path, coverage: str | None) -> Iterator[str]:
        yield from (f"--reporters={reporter}", "--testResultsProcessor=", f"--cacheDirectory={job.scratch}")
        yield from ("--ci", "--bail=0", "--watch=false", "--watchAll=false", "--watchman=false")
        yield from ("--onlyChanged=false", "--notify=false", "--testLocationInResults")
        if coverage:
            yield from ("--coverageReporters=json", f"--coverageDirectory={coverage}")
        yield from (f"--coverage={'true' if coverage else 'false'}", "--passWithNoTests=true")

    def filter(self, file: Path) -> str:
        return re.escape(str(file))


def _tier(job: Job[TypeScriptProject], path: str) -> str:
    return next((tier for tier, names in TIER_NAMES.items() if names.search(job.argument(path))), "unit")


CHECKS = [Vitest(), Jest()]
