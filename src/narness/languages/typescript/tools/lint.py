"""eslint, biome and oxlint."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from narness.api import MEND_SYNTAX, SYNTAX, Check, Finding, Output, Skip
from narness.languages.typescript import COMPONENTS
from narness.languages.typescript.biome import Biome
from narness.languages.typescript.checker_calls import by_settings, in_reach, is_given, settings_given
from narness.languages.typescript.project import TypeScriptJob, TypeScriptProject
from narness.languages.typescript.tools import warm
from narness.languages.typescript.tools.oxlint import BATCH, Oxlint
from narness.languages.typescript.tools.undeclared import PackageImports
from narness.languages.typescript.tools.warm import SUPPRESSIONS

ESLINT_SETTINGS = (
    *(f"eslint.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts", "cts")),
    *(f".eslintrc{suffix}" for suffix in ("", ".js", ".cjs", ".json", ".yaml", ".yml")),
)
VALUED = (
    *("-c", "--config", "--ext", "--ignore-path", "--ignore-pattern", "--max-warnings", "-f", "--format"),
    *("-o", "--output-file", "--cache-location", "--cache-strategy", "--rule", "--rulesdir", "--plugin"),
    *("--parser", "--env", "--global", "--flag", "--concurrency", "--resolve-plugins-relative-to"),
)
UNPRUNED = "There are suppressions left"
# The agent's next edit may put the name to use, or assign to it.
UNUSED = re.compile(
    r"unused-(vars|imports|private|directive|suppression)|prefer-const"
    r"|noUnused(?!Expressions)|useConst$|suppressions/unused"
)


class ESLint(Check[TypeScriptProject]):
    checkpoint = "lint"
    language = "typescript"
    tool = "eslint"
    hooks = ("eslint",)
    packages = ("eslint",)
    per_file = True
    settings = (*ESLINT_SETTINGS, ".eslintignore")
    shared_settings = MappingProxyType({"package.json": ("eslintConfig", "eslintIgnore")})

    def keeps_settings_in(self, path: str) -> bool:
        return path.endswith(SUPPRESSIONS) or super().keeps_settings_in(path)

    def needs_setting(self, finding: Finding) -> bool:
        """Such as a parser for a new kind of file, or a resolver for a new alias."""
        return finding.rule in (SYNTAX, "not-parsed", "unused-suppression") or finding.rule.endswith(
            "no-unresolved"
        )

    def named(self, project: TypeScriptProject) -> str | None:
        manifests = [
            path for path in project.nearest(project.manifests) if "eslintConfig" in project.json(path)
        ]
        given = settings_given(project, self.tool, VALUED).values()
        return next(iter([*given, *project.nearest(ESLINT_SETTINGS), *manifests]), None)

    def inputs(self, job: TypeScriptJob) -> object:
        return list(map(job.tree.text, settings_given(job.project, self.tool, VALUED).values()))

    def why_cold(self, job: TypeScriptJob) -> str | None:
        return warm.OWN_SETTINGS if settings_given(job.project, self.tool, VALUED) else warm.refusal(job)

    def run(self, job: TypeScriptJob) -> Iterator[Finding]:
        linted = False
        reached = in_reach(job.project, self.tool, VALUED, job.sources)
        files = [path for path in reached if _can_parse(job.project, path)]
        job.pass_over({*job.sources} - {*files})
        strict = is_given(job.project, self.tool, r"--max-warnings[= ]0\b")
        for said, has_unpruned in _reports(job, files):
            for file in said["results"]:
                if any(map(_says_ignored, file["messages"])):
                    job.pass_over([job.path(file["filePath"])])
                    continue
                linted = True
                path, rules = job.path(file["filePath"]), said["metadata"]["rulesMeta"]
                found = [_finding(path, message, rules, strict=strict) for message in file["messages"]]
                if has_unpruned:
                    found += _unpruned(job, path, file)
                yield from (finding for finding in found if not _is_too_early(job, finding))
        if not linted:
            raise Skip("eslint's settings exclude the files in scope")


class BiomeLint(Biome):
    checkpoint = "lint"
    section = "linter"
    hooks = ("biome-lint",)

    def run(self, job: TypeScriptJob) -> Iterator[Finding]:
        return (finding for finding in self.diagnose(job, "lint") if not _is_too_early(job, finding))


def _reports(job: TypeScriptJob, files: list[str]) -> Iterator[tuple[dict[str, Any], bool]]:
    """eslint's reports, each with whether it found a suppression that is no longer needed."""
    cache = job.temp / "cache"  # or it deletes the project's .eslintcache
    report = job.temp / "eslint.json"  # a file, since plugins print to stdout
    options = ["--format=json-with-metadata", f"--output-file={report}", f"--cache-location={cache}"]
    for (folder, config), group in by_settings(job.project, "eslint", VALUED, files).items():
        if config:
            outputs = _run_with_config(job, folder, config, options, group)
        elif said := warm.ask(job, files=list(map(job.argument, group)), cacheLocation=str(cache)):
            yield said, False
            continue
        else:
            outputs = job.run_on(group, job.tool, *options, ok=(0, 1, 2))
        for output in outputs:
            if output.code == 2 and UNPRUNED not in output.stderr:
                raise output.failure()
            said = json.loads(job.read_report(report, output))
            report.unlink()
            yield said, output.code == 2


def _run_with_config(
    job: TypeScriptJob, folder: str, config: str, options: list[str], files: list[str]
) -> Iterator[Output]:
    """It runs in the script's folder, since the patterns in such a file start from there."""
    root = job.tree.root
    for start in range(0, len(files), BATCH):
        paths = (root / path for path in files[start : start + BATCH])
        yield job.run(
            job.tool, f"--config={root / config}", *options, *paths, cwd=root / folder, ok=(0, 1, 2)
        )


def _can_parse(project: TypeScriptProject, path: str) -> bool:
    """With an .eslintrc, eslint takes any file that it is given for a script, unless a parser is set up."""
    if not path.endswith(COMPONENTS) or any(
        "eslint.config." in each for each in project.nearest(ESLINT_SETTINGS)
    ):
        return True
    settings = [project.tree.text(each) for each in project.nearest(ESLINT_SETTINGS)]
    settings += (str(project.json(each).get("eslintConfig")) for each in project.nearest(project.manifests))
    return bool(re.search("vue|nuxt" if path.endswith(".vue") else "svelte", " ".join(settings)))


def _is_too_early(job: TypeScriptJob, finding: Finding) -> bool:
    return job.mid_edit and bool(UNUSED.search(finding.rule))


def _says_ignored(message: dict[str, Any]) -> bool:
    return not message.get("ruleId") and message["message"].startswith("File ignored")


def _unpruned(job: TypeScriptJob, path: str, file: dict[str, Any]) -> Iterator[Finding]:
    """eslint fails when a file has fewer findings than are suppressed for it, but does not say which file."""
    project = job.project
    if "--pass-on-unpruned-suppressions" in str(project.manifest.get("scripts")):
        return
    left = Counter(
        message["ruleId"]
        for message in (*file["messages"], *file["suppressedMessages"])
        if all(each["kind"] == "file" for each in message.get("suppressions", ()))
    )
    for rule, listed in project.json(project.path(SUPPRESSIONS)).get(job.argument(path), {}).items():
        if left[rule] < listed["count"]:
            why = f"{SUPPRESSIONS} lists more findings of `{rule}` than this file has"
            yield Finding(path, 1, "unused-suppression", why, "run `eslint --prune-suppressions`")


def _finding(path: str, message: dict[str, Any], rules: dict[str, Any], *, strict: bool) -> Finding:
    rule, fix = _rule_and_fix(path, message, rules)
    line, column = message.get("line") or 1, message.get("column") or 1
    finding = Finding(path, line, rule, message["message"], fix, column, message.get("endLine"))
    return finding if strict or message["severity"] > 1 else replace(finding, severity="warning")


def _rule_and_fix(path: str, message: dict[str, Any], rules: dict[str, Any]) -> tuple[str, str]:
    if rule := message.get("ruleId"):
        return rule, _advice(path, rule, message, rules.get(rule) or {})
    if not message.get("fatal"):
        return "unused-directive", "remove the eslint comment"
    if message.get("line"):
        return SYNTAX, MEND_SYNTAX
    return (
        "not-parsed",
        "include the file in the tsconfig that eslint reads, or list it under eslint's `ignores`",
    )


def _advice(path: str, rule: str, message: dict[str, Any], about: dict[str, Any]) -> str:
    if rule.endswith("no-unused-vars"):
        return "use the name, or remove it"
    if suggestions := message.get("suggestions"):
        return str(suggestions[0]["desc"][:1].lower() + suggestions[0]["desc"][1:])
    if "fix" in message:
        return f"run `eslint --fix {shlex.quote(f'./{path}')}`"
    url = about.get("docs", {}).get("url")
    return f"rewrite it as in the examples at {url}" if url else f"rewrite the line so that `{rule}` holds"


LINTERS = [ESLint(), BiomeLint()]
CHECKS = [
    *LINTERS,
    Oxlint(LINTERS, UNUSED, beside=False),
    Oxlint(LINTERS, UNUSED, beside=True),
    PackageImports(),
]
