"""The test runners. vitest and jest are here, each with a reporter of ours that writes the same report."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from narness.api import Instrument, Job, Output, Selection, TestCase
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.script import Step
from narness.languages.typescript.tools.cases import SPECIAL, read_cases, typed_at_root
from narness.languages.typescript.tools.mocha import Mocha
from narness.languages.typescript.tools.node_test import NodeTest
from narness.languages.typescript.tools.recorded import RecordedRunner
from narness.languages.typescript.tools.script import Script

# A run of narness within a test must not inherit these.
PROBING = ("NARNESS_PROBE", "NARNESS_FIRST", "NARNESS_MEASURED", "NARNESS_BAIL")


class FilteringRunner(RecordedRunner):
    """One whose settings say which files are tests, and whose arguments pick among those."""

    default = True

    def options(self, job: Job[TypeScriptProject], reporter: Path, coverage: str | None) -> Iterator[str]:
        raise NotImplementedError

    def filter(self, file: Path) -> str:
        """The argument that picks a file or folder from those which the project's settings include."""
        raise NotImplementedError

    def execute(
        self, job: Job[TypeScriptProject], selected: Selection, instrument: Instrument
    ) -> Sequence[TestCase]:
        """A mutant's run is not recorded. With a NARNESS_BAIL of 1 it stops at the first failure."""
        if "NARNESS_BAIL" not in instrument.env:
            return super().execute(job, selected, instrument)
        env = {"NARNESS_BAIL": instrument.env["NARNESS_BAIL"] or "0"}
        return self.cases_with(job, self.named_files(job, selected), None, env)

    def cases_with(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None, env: Mapping[str, str]
    ) -> list[TestCase]:
        (job.temp / "report.json").unlink(missing_ok=True)
        output = self.launch(job, files, coverage, env)
        report = json.loads(job.read_report(job.temp / "report.json", output))
        if coverage:
            Path(coverage, "threshold.json").write_text(json.dumps(report.get("threshold")))
        return read_cases(job, report, output, lambda path, titles: self._rerun(job, path, titles))

    def launch(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None, env: Mapping[str, str]
    ) -> Output:
        project, host = job.project, job.project.suite.host
        call = project.suite.call(self.tool)
        filters = [self.filter(job.tree.root / path) for path in files]
        if host is not project and not filters:
            filters = [self.filter(project.folder) + "/"]
        variables = {
            **dict.fromkeys(PROBING),
            **call.env,
            **env,
            "NARNESS_REPORT": str(job.temp / "report.json"),
        }
        bail = f"--bail={env.get('NARNESS_BAIL', 0)}"
        options = (*self.options(job, self.copy_reporter(job), coverage), bail)
        return job.run(job.tool, *call.args, *options, *filters, env=variables, ok=None, cwd=host.folder)

    def _rerun(self, job: Job[TypeScriptProject], path: str, titles: Sequence[str]) -> str:
        suite = job.project.suite
        call = suite.call(self.tool)
        only = ["-t", SPECIAL.sub(r"\\\g<0>", " ".join(titles))] if titles else []
        words = (self.tool, *call.args, os.path.relpath(path, suite.host.root), *only)
        return typed_at_root(job, Step(words, call.env))


class Vitest(FilteringRunner):
    tool = "vitest"
    hooks = ("vitest",)
    packages = ("vitest",)
    reporter = "narness_vitest.mjs"
    probe = "narness_vitest_probe.mjs"

    def options(self, job: Job[TypeScriptProject], reporter: Path, coverage: str | None) -> Iterator[str]:
        yield from (f"--reporter={reporter}", "--no-cache", "--passWithNoTests", "--allowOnly")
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

    def launch(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None, env: Mapping[str, str]
    ) -> Output:
        # Vite compiles its settings in this folder, and leaves it behind empty.
        drafts = [above / "node_modules/.vite-temp" for above in (job.project.folder / "_").parents]
        ours = [folder for folder in drafts if folder.is_relative_to(job.tree.root) and not folder.exists()]
        try:
            return super().launch(job, files, coverage, env)
        finally:
            for folder in ours:
                with suppress(OSError):
                    folder.rmdir()


class Jest(FilteringRunner):
    tool = "jest"
    hooks = ("jest",)
    packages = ("jest",)
    reporter = "narness_jest.cjs"
    probe = "narness_jest_probe.cjs"

    def options(self, job: Job[TypeScriptProject], reporter: Path, coverage: str | None) -> Iterator[str]:
        yield from (f"--reporters={reporter}", "--testResultsProcessor=", f"--cacheDirectory={job.scratch}")
        yield from ("--ci", "--watch=false", "--watchAll=false", "--watchman=false")
        yield from ("--onlyChanged=false", "--notify=false", "--testLocationInResults")
        if coverage:
            yield from ("--coverageReporters=json", f"--coverageDirectory={coverage}")
        yield from (f"--coverage={'true' if coverage else 'false'}", "--passWithNoTests=true")

    def filter(self, file: Path) -> str:
        return re.escape(str(file))


CHECKS = [Vitest(), Jest(), Mocha(), NodeTest(), Script()]
