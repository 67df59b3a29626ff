"""eslint and biome."""

import json
import re
from collections.abc import Iterator
from typing import Any

from narness.api import SYNTAX, Biome, Check, Finding, Job, Skip, TypeScriptProject

TypeScriptJob = Job[TypeScriptProject]

ESLINT_SETTINGS = (
    *(f"eslint.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts", "cts")),
    *(f".eslintrc{suffix}" for suffix in ("", ".js", ".cjs", ".json", ".yaml", ".yml")),
)
# The agent's next edit may put the name to use, or assign to it.
UNUSED = re.compile(
    r"unused-(vars|imports|private|directive)|prefer-const|noUnused(?!Expressions)|useConst$|suppressions/unused"
)


class ESLint(Check[TypeScriptProject]):
    checkpoint = "lint"
    language = "typescript"
    tool = "eslint"
    install = "npm install --save-dev eslint"
    per_file = True
    settings = (*ESLINT_SETTINGS, ".eslintignore")

    def named(self, project: TypeScriptProject) -> str | None:
        manifests = [
            path for path in project.nearest(project.manifests) if "eslintConfig" in project.json(path)
        ]
        return next(iter([*project.nearest(ESLINT_SETTINGS), *manifests]), None)

    def run(self, job: TypeScriptJob) -> Iterator[Finding]:
        report, linted = job.temp / "eslint.json", False  # a file, since plugins print to stdout
        options = ["--format=json-with-metadata", f"--output-file={report}"]
        for output in job.run_on(job.sources, job.tool, *options, ok=(0, 1)):
            said = json.loads(job.read_report(report, output))
            report.unlink()
            for file in said["results"]:
                if any(map(_says_ignored, file["messages"])):
                    continue
                linted = True
                for message in file["messages"]:
                    finding = _finding(job.path(file["filePath"]), message, said["metadata"]["rulesMeta"])
                    if not _waits(job, finding):
                        yield finding
        if not linted:
            raise Skip("eslint's settings exclude the files in scope")


class BiomeLint(Biome):
    checkpoint = "lint"
    section = "linter"

    def run(self, job: TypeScriptJob) -> Iterator[Finding]:
        return (finding for finding in self.diagnose(job, "lint") if not _waits(job, finding))


def _waits(job: TypeScriptJob, finding: Finding) -> bool:
    return job.mid_edit and bool(UNUSED.search(finding.rule))


def _says_ignored(message: dict[str, Any]) -> bool:
    return not message.get("ruleId") and message["message"].startswith("File ignored")


def _finding(path: str, message: dict[str, Any], rules: dict[str, Any]) -> Finding:
    rule, fix = _rule_and_fix(message, rules)
    line, column = message.get("line") or 1, message.get("column") or 1
    return Finding(path, line, rule, message["message"], fix, column, message.get("endLine"))


def _rule_and_fix(message: dict[str, Any], rules: dict[str, Any]) -> tuple[str, str]:
    if rule := message.get("ruleId"):
        return rule, _advice(rule, message, rules.get(rule) or {})
    if not message.get("fatal"):
        return "unused-directive", "remove the eslint comment"
    if message.get("line"):
        return SYNTAX, "mend the syntax here, or close the bracket or string that is open above it"
    return (
        "not-parsed",
        "include the file in the tsconfig that eslint reads, or list it under eslint's `ignores`",
    )


def _advice(rule: str, message: dict[str, Any], about: dict[str, Any]) -> str:
    if rule.endswith("no-unused-vars"):
        return "use the name, or remove it"
    if suggestions := message.get("suggestions"):
        return str(suggestions[0]["desc"][:1].lower() + suggestions[0]["desc"][1:])
    if "fix" in message:
        return "run `eslint --fix` on the file"
    url = about.get("docs", {}).get("url")
    return f"rewrite it as in the examples at {url}" if url else f"rewrite the line so that `{rule}` holds"


CHECKS = [ESLint(), BiomeLint()]
