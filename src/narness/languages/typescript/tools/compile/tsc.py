import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from narness.api import SYNTAX, Check, Finding, Job, Output, Skip, count, matches
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.compile import codes

TypeScriptJob = Job[TypeScriptProject]

FROM_SOURCES = Path(__file__).with_name("from_sources.cjs")
DIAGNOSTIC = re.compile(
    r"^(?:(?P<path>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): )?error TS(?P<code>\d+): (?P<why>.*(?:\n .*)*)",
    re.MULTILINE,
)
NAMED_FILES = 3
ASKS_FOR_SETTING = re.compile(
    r"Cannot find module|Do you need to|'--\w+'|compiler option"
    r"|'(allowImporting|esModule|rootDir)|not listed within"
)


class Tsc(Check[TypeScriptProject]):
    checkpoint = "compile"
    language = "typescript"
    tool = "tsc"
    packages = ("typescript",)
    whole_project = True
    settings = ("tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "tsconfig.node.json")

    def keeps_settings_in(self, path: str) -> bool:
        return matches(["tsconfig*.json"], path)

    def needs_setting(self, finding: Finding) -> bool:
        return finding.rule == SYNTAX or bool(ASKS_FOR_SETTING.search(finding.why))

    def named(self, project: TypeScriptProject) -> str | None:
        return project.declares("typescript") if project.tsconfigs() else None

    def hinted(self, project: TypeScriptProject) -> str | None:
        return next(iter(project.tsconfigs()), None)

    def plan(self, job: TypeScriptJob) -> str:
        if not (job.sources or _others_matter(job)):
            raise Skip("no typescript file in scope")
        if not (configs := job.project.tsconfigs(job.sources)):
            raise Skip("the project has no tsconfig.json")
        if all(map(job.project.looks_elsewhere, configs)):
            raise Skip("its tsconfig.json inherits an `include` of other folders only; give it its own")
        return ", ".join(configs)

    def run(self, job: TypeScriptJob) -> list[Finding]:
        found: dict[Finding, None] = {}  # configs may share files
        included: set[str] = set()
        for config in job.project.tsconfigs(job.sources):
            output = _compile(job, config)
            found |= dict.fromkeys(_findings(job, config, output))
            included.update(job.path(line) for line in output.stdout.split("\n") if line.startswith("/"))
        left_out = [path for path in job.sources if path not in included]
        job.pass_over(left_out)
        shipped = (path for path in left_out if job.project.is_typed(path) and job.project.needs_tests(path))
        job.pass_over(shipped, "no tsconfig includes it; add it to one's `include`")
        if len(left_out) == len(job.sources) and not (_others_matter(job) or any(e.fatal for e in found)):
            raise Skip(f"no tsconfig includes {_some(left_out)}")
        if typed := list(filter(job.project.is_typed, left_out)):
            job.notes.append(f"not checked, as no tsconfig includes them: {_some(typed)}")
        return list(found)


def _others_matter(job: TypeScriptJob) -> bool:
    """Whether settings, dependencies or a deleted source can have changed what compiles."""
    project = job.project
    others = set(job.touched).difference(job.sources)
    return any(project.speaks(path) or matches(("*.json", *project.lock_files), path) for path in others)


def _compile(job: TypeScriptJob, config: str) -> Output:
    project, file = job.project, job.tree.root / config
    build_info = job.scratch / f"{quote(config, safe='')}.tsbuildinfo"
    package = project.find_package("typescript")
    if package and (library := package / "lib/typescript.js").exists() and project.references(config):
        return job.run("node", FROM_SOURCES, library, file, build_info, ok=(0, 1))
    quiet = ["--noEmit", "--emitDeclarationOnly", "false", "--pretty", "false"]
    incremental = ["--incremental", "--tsBuildInfoFile", str(build_info)]
    return job.run(job.tool, "-p", file, *quiet, *incremental, "--listFiles", ok=(0, 1, 2))


def _findings(job: TypeScriptJob, config: str, output: Output) -> Iterator[Finding]:
    said = list(DIAGNOSTIC.finditer(output.stdout))
    if output.code and not said:
        raise output.failure()
    reached_sources = any(job.project.speaks(each["path"] or "") for each in said)
    unparsable: set[str] = set()
    for each in said:
        code, path = int(each["code"]), _path(job, each["path"]) if each["path"] else config
        # A parser's later errors echo its first.
        if path in unparsable or code in codes.NO_INPUTS or (job.mid_edit and code in codes.UNUSED):
            continue
        why, fix = " ".join(each["why"].split()), codes.fix_for(code, path)
        line, column = int(each["line"] or 1), int(each["column"] or 1)
        finding = Finding(path, line, f"TS{code}", why, fix, column, fatal=not reached_sources)
        if code in codes.SYNTAX_ERRORS:
            unparsable.add(path)
            finding = replace(finding, rule=SYNTAX, fatal=True)
        yield finding


def _path(job: TypeScriptJob, reported: str) -> str:
    """Seen from a snapshot, an installed package is far away in the work tree."""
    path = job.path(os.path.normpath(job.project.folder / reported))
    return path.removeprefix(f"{job.tree.home}/").removeprefix(f"{job.tree.main}/")


def _some(paths: list[str]) -> str:
    more = f" and {count(len(paths) - NAMED_FILES, 'more file')}" if len(paths) > NAMED_FILES else ""
    return ", ".join(paths[:NAMED_FILES]) + more
