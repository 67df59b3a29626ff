import re
from collections.abc import Sequence

from narness.api import Instrument, Job, Runner, Selection, Skip, TestCase
from narness.languages.go.checks import GoCheck
from narness.languages.go.command import Go, GoPackage
from narness.languages.go.project import GoProject
from narness.languages.go.tools import events
from narness.languages.go.usage import TIERS

TEST = re.compile(r"^func\s+Test(?!Main\b)\w*\s*\(", re.M)


class GoTest(GoCheck, Runner[GoProject]):
    tool = "go-test"
    hooks = ("go-test", "go-test-mod", "go-unit-tests")

    def execute(self, job: Job[GoProject], selected: Selection, instrument: Instrument) -> Sequence[TestCase]:
        if not any(path.endswith("_test.go") for path in job.project.built_sources):
            raise Skip(f"no {job.tier} tests" if job.tier else "no tests")
        go = Go(job, selected, [job.tier] if job.tier in TIERS else [])
        if faults := go.module_faults():
            return events.broken(go, faults)
        go.left_out()
        for path in () if job.tier else go.tests_left_out():
            job.pass_over([path], f"its tests did not run: {go.how_to_build(path)}")
        packages = [each for each in go.packages if any(_is_wanted(job, path) for path in each.tests)]
        if not packages:
            raise Skip(f"no {job.tier} tests" if job.tier else "no tests")
        # Go ends a test that hangs, and says which, only if its own limit comes before narness's.
        # It gets 80% of the time, in milliseconds.
        limit = f"-timeout={int(min(job.supervisor.seconds * 800, 1e9))}ms"
        # Go's cache of results knows nothing of the programs and services that a test uses.
        options = ["-json", "-count=1", limit, *_only(job, packages), *instrument.args]
        folders = [go.argument(each.folder) for each in packages]
        output = go.run("test", *options, *folders, *job.project.settings.test_args, env=instrument.env)
        cases = events.read(go, packages, output)
        if output.code and all(case.outcome in ("passed", "skipped") for case in cases):
            return events.broken(go, go.faults(output))
        if unrun := _why_unrun(job, packages, cases):
            job.pass_over([job.project.path("go.mod")], unrun)
        if not cases:
            raise Skip(unrun or "no tests")
        if unrun:
            job.notes.append(unrun)
        return cases


def _why_unrun(job: Job[GoProject], packages: Sequence[GoPackage], cases: Sequence[TestCase]) -> str | None:
    """Go passes a package whose `TestMain` or `init` exits with 0, as for want of a database."""
    if any(case.outcome == "broken" for case in cases):
        return None
    reported = {job.project.package_of(case.path) for case in cases}
    silent = [
        package.folder
        for package in packages
        if package.folder not in reported
        for path in package.tests
        if _is_wanted(job, path) and TEST.search(job.tree.text(path))
    ]
    if not silent:
        return None
    folders = ", ".join(dict.fromkeys(silent))
    return f"go ran none of the tests in {folders}: a TestMain, an init or `test-args` left them out"


def _is_wanted(job: Job[GoProject], path: str) -> bool:
    if not job.tier:
        return True
    marks = {*job.project.required_tags(path), *job.project.folders_of(path)}
    return job.tier == next((tier for tier in TIERS if tier in marks), "unit")


def _only(job: Job[GoProject], packages: Sequence[GoPackage]) -> list[str]:
    """Tests are named only where a package holds those of another tier too."""
    files = [path for package in packages for path in package.tests]
    wanted = [path for path in files if _is_wanted(job, path)]
    if wanted == files:
        return []
    names = {name for path in wanted for name in events.functions(job.tree.text(path))}
    return [f"-run=^({'|'.join(map(re.escape, sorted(names)))})$"]


CHECKS = [GoTest()]
