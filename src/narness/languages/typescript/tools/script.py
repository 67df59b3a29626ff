"""The project's own `test` script, for tests that narness has no runner for."""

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
    count,
    reached_by_tests,
)
from narness.languages.typescript import roles
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.script import Step
from narness.languages.typescript.tools.steps import ADVICE, findings_of, is_installed, name_gaps, run_step


class Script(Runner[TypeScriptProject]):
    """Each step runs alone, so that one which has long been failing hides none after it."""

    tool = "script"
    language = "typescript"
    shared_settings = MappingProxyType({"package.json": ("scripts", "ava", "tap")})

    def named(self, project: TypeScriptProject) -> str | None:
        return project.suite.source if project.suite.runner == self.tool else None

    def locate(self, project: TypeScriptProject) -> Path | None:
        return project.find_tool("node")

    def reads(self, job: Job[TypeScriptProject]) -> list[str]:
        return reached_by_tests(job)

    def plan(self, job: Job[TypeScriptProject]) -> str:
        if job.tier not in (None, "unit"):
            raise Skip("the test script runs as a whole, in the unit tier")
        made, unrun = _sorted_steps(job.project)
        if not made:
            names = ", ".join(f"`{step.text}`" for step in unrun) or "nothing"
            raise Unavailable(
                f"the test script runs {names}, which narness does not or cannot start; {ADVICE}"
            )
        super().plan(job)
        return "\n".join(["the test script", *(step.text for step in made)])

    def run(self, job: Job[TypeScriptProject]) -> Iterator[Finding]:
        project = job.project
        made, unrun = _sorted_steps(project)
        if job.tree.root == job.tree.home and any(map(_may_write, project.suite.steps)):
            with job.trial({}) as trial:
                cases = trial.run(Selection(everything="the script runs as a whole"))
        else:
            cases = job.suite()
        named = sum(bool(case.name) and case.outcome != "skipped" for case in cases)
        job.notes += [f"{count(named, 'test')} run"] if named else []
        job.notes.append(f"ran {', '.join(f'`{step.text}`' for step in made)}")
        name_gaps(job, unrun, cases)
        if all(case.outcome == "skipped" for case in cases):
            raise Unavailable("the test script ran no test")
        yield from findings_of(cases)

    def execute(
        self, job: Job[TypeScriptProject], selected: Selection, instrument: Instrument
    ) -> Sequence[TestCase]:
        return [case for step in _sorted_steps(job.project)[0] for case in run_step(job, step)]


def _sorted_steps(project: TypeScriptProject) -> tuple[list[Step], list[Step]]:
    """Those to run, and those that cannot be run."""
    steps = project.suite.steps
    barred = {step.within for step in steps if roles.role(step) == "unfit"}
    made: list[Step] = []
    unrun = []
    for step in steps:
        if roles.role(step) in ("idle", "checked") and not _checks_coverage(step):
            continue
        whole = Step(("npm", "run", "--silent", "--ignore-scripts", step.within)) if step.within else step
        is_barred = step.within in barred if step.within else roles.role(step) == "unfit"
        if is_barred or not is_installed(project, whole):
            unrun.append(step)
        elif not (step.within and whole in made):
            made.append(whole)
    return made, unrun


def _checks_coverage(step: Step) -> bool:
    return step.program in ("c8", "nyc")


def _may_write(step: Step) -> bool:
    """Such a script runs in a copy of the tree. c8, nyc, tap and borp write reports or builds."""
    is_run_with_others = step.within and roles.rewrites(step)
    writes = step.wrapper or step.program in ("tap", "borp")
    return roles.role(step) == "build" or bool(is_run_with_others or writes)
