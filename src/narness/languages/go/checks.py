"""What the checks that build with the go command have in common."""

from collections.abc import Iterable
from pathlib import Path

from narness.api import Check, Error, Finding, Job, Selection, Skip
from narness.languages.go.command import Go
from narness.languages.go.impact import COMPILED
from narness.languages.go.project import GoProject
from narness.languages.go.usage import Usage


class GoCheck(Check[GoProject]):
    """A check whose program is `go`."""

    language: str | None = "go"
    install = "install Go as https://go.dev/doc/install describes"
    default = True

    def locate(self, project: GoProject) -> Path | None:
        return project.find_tool("go")

    def version(self, job: Job[GoProject]) -> str:
        return job.run(job.tool, "version").stdout


class GoBuild(GoCheck):
    """A check that builds the packages in scope, with their tests."""

    dependents = False
    """The fast form also builds the packages that import the changed ones."""

    def diagnose(self, go: Go) -> Iterable[Finding]:
        raise NotImplementedError

    def diagnose_excluded(self, go: Go) -> Iterable[Finding]:
        """The faults of the files that build constraints exclude, if it can tell."""
        return ()

    def usage(self, project: GoProject) -> Usage:
        return project.usage_for("test")  # since it builds the tests too

    def reads(self, job: Job[GoProject]) -> list[str]:
        """With the C and the assembly that go builds into a package."""
        project = job.project
        others = (
            path
            for path in job.files
            if path.endswith(COMPILED) and project.files_in(project.package_of(path))
        )
        return [*job.sources, *others]

    def plan(self, job: Job[GoProject]) -> str:
        selected = self._selection(job)
        if not selected:
            raise Skip("no file in scope is part of a go build")
        if selected.everything:
            return f"every package and its tests: {selected.everything}"
        return "\n".join(["these packages and their tests", *map(": ".join, selected.chosen)])

    def run(self, job: Job[GoProject]) -> Iterable[Finding]:
        go = Go(job, self._selection(job), usage=self.usage(job.project))
        if faults := go.module_faults():
            return self.on_broken_module(faults)
        # Even if only excluded files changed: their package may have needed them.
        found = list(self.diagnose(go)) if go.packages else []
        if not any(each.fatal for each in found):
            found += self.diagnose_excluded(go)
        left_out = go.left_out()
        is_stopped = any(each.fatal for each in found)
        for path in left_out if self.checkpoint == "compile" and not is_stopped else ():
            job.pass_over([path], go.how_to_build(path))
        if not found and left_out and set(left_out) == set(job.touched):
            raise Skip(job.notes.pop())
        if not (go.packages or go.built_elsewhere or found):
            raise Skip("no package in scope is built on this machine")
        return found

    def on_broken_module(self, faults: list[Finding]) -> list[Finding]:
        raise Error(f"{self.tool} cannot load the module: {faults[0].path}: {faults[0].why}")

    def can_wait(self, job: Job[GoProject], faults: Iterable[Finding]) -> bool:
        """Whether all that stops the build is something that an agent's next edit may use."""
        return job.mid_edit and all(each.rule in ("unused-import", "unused-variable") for each in faults)

    def _selection(self, job: Job[GoProject]) -> Selection:
        if job.form == "fast":
            return job.project.affected_builds(job.touched, dependents=self.dependents)
        selected = job.project.affected_builds(job.touched, dependents=True)
        return Selection(everything="the full form") if selected else selected
