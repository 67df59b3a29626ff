"""oxlint, as the project's linter or beside another."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from narness.api import MEND_SYNTAX, SYNTAX, Check, Error, Finding, Skip, join
from narness.languages.typescript.checker_calls import Call, calls_of, is_given_by_workflow
from narness.languages.typescript.project import TypeScriptJob, TypeScriptProject

SETTINGS = (".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts")
VALUED = (
    *("-c", "--config", "--tsconfig", "-A", "--allow", "-W", "--warn", "-D", "--deny", "-f", "--format"),
    *("--ignore-path", "--ignore-pattern", "--max-warnings", "--threads"),
    "--report-unused-disable-directives-severity",
)
DROPPED = re.compile(r"--fix.*|-f|--format|--silent|--")
DENIAL = r"--deny-warnings|--max-warnings[= ]0\b"
DENIED_IN_SETTINGS = re.compile(
    r"""^(?!\s*//).*\b(denyWarnings"?\s*:\s*true|maxWarnings"?\s*:\s*0\b)""", re.M
)
BATCH = 500


class Oxlint(Check[TypeScriptProject]):
    checkpoint = "lint"
    language = "typescript"
    tool = "oxlint"
    hooks = ("oxlint",)
    packages = ("oxlint",)
    per_file = True
    settings = (*SETTINGS, ".eslintignore")

    def __init__(
        self, others: Sequence[Check[TypeScriptProject]], unused: re.Pattern[str], *, beside: bool
    ) -> None:
        """One instance competes with the `others`, and one runs beside the one of them that is named."""
        self._others, self._unused = others, unused
        self.additional = self.incidental = beside

    def applies_to(self, project: TypeScriptProject) -> bool:
        with suppress(Error):  # a broken package.json is no reason to end the whole run
            return not self.additional or bool(self.named(project))
        return False

    def named(self, project: TypeScriptProject) -> str | None:
        found = [*project.nearest(SETTINGS), *(call.manifest for call in calls_of(project, self.tool))]
        return found[0] if found and self.additional == any(e.named(project) for e in self._others) else None

    def hinted(self, project: TypeScriptProject) -> str | None:
        return project.declares("oxlint")

    def plan(self, job: TypeScriptJob) -> str:
        if self.additional and job.options.tools.get(self.language) == self.tool:
            raise Skip("oxlint is the chosen linter")
        return super().plan(job)

    def run(self, job: TypeScriptJob) -> Iterator[Finding]:
        project, linted = job.project, set()
        plain = Call(next(iter(project.nearest(SETTINGS)), project.path(project.manifests[0])), ())
        calls = calls_of(project, self.tool)
        found: dict[Finding, None] = {}
        for call in calls or [plain]:
            options, targets = call.split(VALUED)
            words = ["=".join(option) for option in options if not DROPPED.fullmatch(option[0])]
            files = [path for path in job.sources if call.reaches(path, targets)]
            for start in range(0, len(files), BATCH):
                read, findings = _lint(job, call.folder, words, files[start : start + BATCH])
                linted.update(read)
                found |= dict.fromkeys(findings)
        job.pass_over(path for path in job.sources if path not in linted)
        if not linted:
            raise Skip("oxlint's settings exclude the files in scope")
        # Of two scripts, one may deny a warning that the other allows.
        kept = (e for e in found if e.severity == "error" or replace(e, severity="error") not in found)
        return (each for each in kept if not (job.mid_edit and self._unused.search(each.rule)))


def _lint(
    job: TypeScriptJob, folder: str, words: list[str], files: list[str]
) -> tuple[list[str], list[Finding]]:
    """The files that it read, and what it found. It runs where the script does, to find the same settings."""
    cwd, names = job.tree.root / folder, [f"./{os.path.relpath(f'/{path}', f'/{folder}')}" for path in files]
    output = job.run(job.tool, *words, "--format=json", *names, cwd=cwd, ok=(0, 1))
    if not (start := re.search(r'^\{\s*"diagnostics"', output.stdout, re.MULTILINE)):
        raise output.failure()
    report, _ = json.JSONDecoder().raw_decode(output.stdout, start.start())
    said = report["diagnostics"]
    if not report["number_of_files"]:
        return [], []
    if (output.code and not said) or not all(each.get("filename") for each in said):
        raise output.failure()
    if report["number_of_files"] < len(files):
        listing = job.run(job.tool, *words, "--debug=files", *names, cwd=cwd, ok=None)
        if not listing.code:  # older versions cannot say which they ignored
            files = [join(folder, line) for line in listing.stdout.splitlines()]
    failed_on_warnings = bool(output.code) and all(each["severity"] != "error" for each in said)
    strict = failed_on_warnings or _denies_warnings(job.project, words)
    return files, [_finding(job, folder, each, strict=strict) for each in said]


def _denies_warnings(project: TypeScriptProject, words: list[str]) -> bool:
    settings = (project.tree.text(path) for path in project.nearest(SETTINGS))
    return bool(
        re.search(DENIAL, " ".join(words))
        or any(map(DENIED_IN_SETTINGS.search, settings))
        or is_given_by_workflow(project, "oxlint", DENIAL)
    )


def _finding(job: TypeScriptJob, folder: str, said: dict[str, Any], *, strict: bool) -> Finding:
    path = join(folder, said["filename"]).removeprefix(f"{job.tree.root}/")
    span: dict[str, int] = next((label["span"] for label in said.get("labels", ())), {})
    is_error, advice = said["severity"] == "error", " ".join(said.get("help", "").split()).rstrip(".")
    if code := said.get("code"):
        rule = re.sub(r"^eslint(-plugin-|/)", "", code.replace("(", "/").removesuffix(")"))
        fix = f"rewrite it as in the examples at {said['url']}" if "url" in said else f"make `{rule}` hold"
    elif "directive" in said["message"]:
        rule, fix = "unused-directive", "remove the comment"
    else:
        rule, fix = SYNTAX, MEND_SYNTAX
    return Finding(
        path,
        span.get("line", 1),
        rule,
        said["message"],
        advice[:1].lower() + advice[1:] or fix,
        span.get("column", 1),
        severity="error" if is_error or strict else "warning",
    )
