import os
from collections.abc import Iterable
from dataclasses import replace

from narness.api import Finding
from narness.languages.go.checks import GoBuild
from narness.languages.go.command import Go
from narness.languages.go.project import GoProject
from narness.languages.go.tools.excluded import compile_elsewhere


class GoCompile(GoBuild):
    checkpoint = "compile"
    tool = "go-build"
    hooks = ("go-build", "go-build-mod", "go-build-repo-mod")
    dependents = True

    def named(self, project: GoProject) -> str | None:
        return project.path("go.mod")

    def on_broken_module(self, faults: list[Finding]) -> list[Finding]:
        return faults

    def diagnose_excluded(self, go: Go) -> Iterable[Finding]:
        return compile_elsewhere(go)

    def diagnose(self, go: Go) -> list[Finding]:
        faults = go.compile()
        if faults and self.can_wait(go.job, faults):
            go.job.notes.append("the tests and importers of a package with unused code were not compiled")
            return [replace(each, severity="warning", fatal=False) for each in faults]
        return faults or (_link(go) if go.job.form == "full" else [])


def _link(go: Go) -> list[Finding]:
    """Only the linker misses a `func main`."""
    programs = [each for each in go.packages if each.is_program and each.sources]
    if not programs:
        return []
    output = go.run("build", "-o", os.devnull, *(go.argument(each.folder) for each in programs))
    said = dict(part.partition("\n")[::2] for part in f"\n{output.stderr}".split("\n# "))
    fix = "define what the linker misses, such as `func main`"
    found = [
        Finding(
            each.sources[0], 1, "link", said[each.import_path].strip()[:800], fix, identity="link", fatal=True
        )
        for each in programs
        if output.code and each.import_path in said
    ]
    if output.code and not found:
        raise output.failure()
    return found


CHECKS = [GoCompile()]
