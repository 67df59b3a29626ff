import json
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from narness.api import Error, Finding, Job, Output, Skip, digest
from narness.languages.go.checks import GoBuild
from narness.languages.go.command import Go
from narness.languages.go.golangci import FORMATTERS, SETTINGS, Settings
from narness.languages.go.project import GoProject
from narness.languages.go.usage import Usage

SAYS_VERSION_2 = re.compile(r"""\bversion"?\s*[:=]\s*["']?2""")
INSTALL = "go install github.com/golangci/golangci-lint{}/cmd/golangci-lint@latest"
UNUSED_CODE = frozenset({"deadcode", "ineffassign", "SA4006", "unparam", "unused", "wastedassign"})
# What these analyzers of `go vet` report is often correct code, and `go test` does not run them.
OFTEN_MEANT = frozenset(
    {"composites", "copylocks", "lostcancel", "stdmethods", "structtag", "unreachable", "unsafeptr"}
)
STATICCHECK_CODE = re.compile(r"(?:SA|S|ST|QF)\d{4}(?=: )")
# Whatever the settings say: every issue is reported, and nothing is rewritten. The gate tells new from old.
ALWAYS = (
    "--fix=false",
    "--max-issues-per-linter=0",
    "--max-same-issues=0",
    "--uniq-by-line=false",
    "--new=false",
    "--new-from-rev=",
    "--new-from-patch=",
    "--issues-exit-code=0",
    "--allow-parallel-runners",
    "--path-prefix=",
    "--timeout=24h",
)
JSON_PATH = "--output.json.path"
WHERE_KNOWN = ("--new-from-merge-base=", "--path-mode=abs")


class GoLinter(GoBuild):
    checkpoint = "lint"
    needs_build = True

    def lint(self, go: Go) -> Iterator[Finding]:
        raise NotImplementedError

    def diagnose(self, go: Go) -> Iterator[Finding]:
        for finding in self.lint(go):
            if not (os.path.isabs(finding.path) or (go.job.mid_edit and finding.rule in UNUSED_CODE)):
                yield finding

    def raise_cause(self, go: Go, failure: Error) -> NoReturn:
        """Blame the code if it does not build, and otherwise the linter."""
        if not (faults := go.compile()):
            raise failure
        cause = f"{self.tool} needs code that builds: {faults[0].path}:{faults[0].line}: {faults[0].why}"
        raise Skip(cause) if self.can_wait(go.job, faults) else Error(cause)


class GolangciLint(GoLinter):
    tool = "golangci-lint"
    hooks = ("golangci-lint", "golangci-lint-full")
    install = f"{INSTALL.format('/v2')} (without /v2 for settings of version 1)"
    default = False
    settings = SETTINGS

    def named(self, project: GoProject) -> str | None:
        return next(iter(project.nearest(SETTINGS)), None)

    def may_be_missing(self, project: GoProject) -> bool:
        return True  # no manifest installs it, and many projects run it only in CI

    def locate(self, project: GoProject) -> Path | None:
        return project.find_tool(self.tool)

    def usage(self, project: GoProject) -> Usage:
        """The tags of the tests would have it read files that the project does not lint."""
        own = project.usages.get("golangci-lint", Usage())
        return Usage((*(project.settings.tags or own.tags), *Settings(project).tags), own.variables)

    def version(self, job: Job[GoProject]) -> str:
        if (output := job.run(job.tool, "linters", ok=None)).code:  # it reads the settings
            raise Error(mismatch) if (mismatch := other_version(job)) else output.failure()
        return job.run(job.tool, "--version").stdout.partition(" built ")[0]  # Go's own version follows

    def lint(self, go: Go) -> Iterator[Finding]:
        job, report = go.job, go.job.temp / "issues.json"
        # Its cache knows files by content, and would answer with the paths of another tree.
        cache = job.scratch / digest(str(job.project.folder))[:16]
        options = [*_options(go, report), *go.arguments]
        output = job.run(
            job.tool, "run", *options, env={**go.variables, "GOLANGCI_LINT_CACHE": str(cache)}, ok=None
        )
        if output.code and (mismatch := other_version(job)):
            job.pass_over(job.sources, mismatch)
            job.notes.append(f"go vet ran in its place: {mismatch}")
            yield from GoVet().lint(go)
            return
        if output.code:
            self.raise_cause(go, output.failure())
        for issue in json.loads(job.read_report(report, output))["Issues"] or ():
            if issue["FromLinter"] == "typecheck":
                self.raise_cause(go, Error(f"{self.tool} cannot load the code: {issue['Text']}"))
            yield _from_issue(self._path(go, issue["Pos"]["Filename"]), issue)

    def _path(self, go: Go, reported: str) -> str:
        """Version 1 starts from where `run.relative-path-mode` says, and no flag overrides that."""
        project, own = go.job.project, go.job.path(reported)
        starts = (posixpath.dirname(self.named(project) or ""), "")
        paths = (own, *(posixpath.normpath(posixpath.join(start, reported)) for start in starts))
        return next((path for path in paths if project.owns(path) and project.tree.exists(path)), own)


class GoVet(GoLinter):
    tool = "go-vet"
    hooks = ("go-vet", "go-vet-mod", "go-vet-repo-mod")

    def usage(self, project: GoProject) -> Usage:
        return project.usage_for("vet")

    def lint(self, go: Go) -> Iterator[Finding]:
        output = go.run("vet", "-json", *go.arguments)
        if output.code:
            self.raise_cause(go, output.failure())
        for analyzer, said in _vet_results(output):
            file, line, column = re.findall(r"(.*?):(\d+)(?::(\d+))?$", said["posn"])[0]
            remedy = _suggested(said.get("suggested_fixes"), "message") or "rewrite it"
            fix = f"{remedy}; `go tool vet help {analyzer}` explains the rule"  # a remedy may be one word
            found = Finding(go.job.path(file), int(line), analyzer, said["message"], fix, int(column or 1))
            is_doubtful = analyzer in OFTEN_MEANT and not self._is_chosen(go.job)
            yield replace(found, severity="warning") if is_doubtful else found

    def _is_chosen(self, job: Job[GoProject]) -> bool:
        runs_it = not job.project.usages.keys().isdisjoint(("vet", "golangci-lint"))
        return runs_it or bool(job.options.enabled or job.options.tools.get("go"))


def other_version(job: Job[GoProject]) -> str:
    """Each major version refuses the other's settings, often in obscure words. Empty if they fit."""
    settings, is_version_2 = next(iter(job.project.nearest(SETTINGS)), None), JSON_PATH in _run_help(job)
    if not settings or is_version_2 == bool(SAYS_VERSION_2.search(job.tree.text(settings))):
        return ""
    if is_version_2:
        return (
            f"{settings} is for golangci-lint 1, but {job.tool} is version 2;"
            f" run `golangci-lint migrate`, or put version 1 first on PATH (`{INSTALL.format('')}`)"
        )
    return (
        f"{settings} is for golangci-lint 2, but {job.tool} is version 1;"
        f" put version 2 first on PATH (`{INSTALL.format('/v2')}`)"
    )


def _run_help(job: Job[GoProject]) -> str:
    """Version 2 renamed the output flags. Its help tells, where a build from source has no version."""
    return job.run(job.tool, "run", "--help").stdout


def _options(go: Go, report: Path) -> list[str]:
    known = _run_help(go.job)
    return [
        *(f"{flag}=" for flag in re.findall(r"--output\.[\w-]+\.path", known)),  # settings may name files
        f"{JSON_PATH}={report}" if JSON_PATH in known else f"--out-format=json:{report}",
        f"--modules-download-mode={go.module_mode}",
        *ALWAYS,
        *(flag for flag in WHERE_KNOWN if flag.partition("=")[0] in known),
        *(f"--build-tags={tag}" for tag in go.tags),
    ]


def _from_issue(path: str, issue: dict[str, Any]) -> Finding:
    linter, text, place = issue["FromLinter"], issue["Text"], issue["Pos"]
    code = STATICCHECK_CODE.match(text)
    advice = {
        "errcheck": "handle the error or return it; assign it to `_` only if it cannot matter",
        "ineffassign": "use the value before it is overwritten, or delete the assignment",
        "unused": "use it, or delete it",
        **dict.fromkeys(FORMATTERS, "run `narness check --only format --fix`"),
    }
    page = (
        f"https://staticcheck.dev/docs/checks#{code[0]}"
        if code
        else f"`golangci-lint help linters` ({linter})"
    )
    fix = advice.get(linter) or _suggested(issue.get("SuggestedFixes"), "Message")
    return Finding(
        path,
        place["Line"] or 1,
        code[0] if code else linter,
        why=text.removeprefix(f"{code[0]}: ") if code else text,
        fix=fix or f"rewrite it as the message asks; see {page}",
        column=place["Column"] or 1,
    )


def _suggested(fixes: list[dict[str, Any]] | None, key: str) -> str:
    said = (fix[key] for fix in fixes or () if fix.get(key))
    return "; or ".join(text[0].lower() + text[1:] for text in said)


def _vet_results(output: Output) -> Iterator[tuple[str, dict[str, Any]]]:
    for record in Go.records(f"{output.stdout}\n{output.stderr}"):  # on stderr before Go 1.26
        for analyzers in record.values():
            for analyzer, results in analyzers.items():
                if "error" in results:
                    raise Error(f"go vet's {analyzer} failed: {results['error']}")
                yield from ((analyzer, each) for each in results)


CHECKS = [GolangciLint(), GoVet()]
