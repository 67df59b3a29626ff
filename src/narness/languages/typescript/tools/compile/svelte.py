"""svelte-check, with tsc for the project's other tsconfig files."""

import json
import re
from collections.abc import Iterator
from typing import Any

from narness.api import SYNTAX, Finding, Tree, join
from narness.languages.typescript import tsconfig
from narness.languages.typescript.checker_calls import calls_of
from narness.languages.typescript.project import TypeScriptJob, TypeScriptProject
from narness.languages.typescript.tools.compile import codes, compiler, copy
from narness.languages.typescript.tools.compile.compiler import Compiled
from narness.languages.typescript.tools.compile.tsc import Tsc, asks_for, expect_work

Options = list[tuple[str, ...]]

KEPT = ("--compiler-warnings", "--diagnostic-sources", "--threshold", "--ignore", "--config")
SWITCHES = ("--fail-on-warnings", "--no-tsconfig", "--tsgo")
RECORD = re.compile(r"^\d+ (\{.*\})$", re.MULTILINE)
COMPLETED = re.compile(r"^\d+ COMPLETED ", re.MULTILINE)
UNPARSABLE = re.compile(r"parse.error|unclosed|^expected.|^unexpected.|invalid.closing")
UNUSED = re.compile(r"unused")


class SvelteCheck(Tsc):
    tool = "svelte-check"
    hooks = ("svelte-check",)
    packages = ("svelte-check",)

    def named(self, project: TypeScriptProject) -> str | None:
        return asks_for(project, self.tool, ".svelte")

    def hinted(self, project: TypeScriptProject) -> str | None:
        return None

    def plan(self, job: TypeScriptJob) -> str:
        expect_work(job)
        return ", ".join(filter(None, _runs(job.project))) or "the components"

    def compile(self, job: TypeScriptJob) -> Iterator[Compiled]:
        project, runs = job.project, _runs(job.project)
        tree = _prepared(job, uses_tsgo=any(("--tsgo",) in options for options in runs.values()))
        for config, options in runs.items():
            yield _check(job, tree, config, options)
        if tsc := project.find_tool("tsc"):
            for config in project.tsconfigs(job.sources):
                if config not in runs and not tsconfig.unwritten(job.tree, config):
                    yield compiler.compile_config(job, tsc, config)


def _runs(project: TypeScriptProject) -> dict[str, Options]:
    """The scripts' options for each tsconfig, which is "" where there is none."""
    runs: dict[str, Options] = {}
    nearest = project.nearest([tsconfig.NAME, "jsconfig.json"])[:1]
    usual = project.tsconfigs() if nearest and tsconfig.is_solution(project.tree, nearest[0]) else nearest
    for call in calls_of(project, "svelte-check"):
        options, _ = call.split((*KEPT, "--tsconfig", "--output", "--workspace"))
        kept = [option for option in options if option[0] in KEPT + SWITCHES]
        named = [join(call.folder, option[1]) for option in options if option[0] == "--tsconfig"]
        configs = [] if ("--no-tsconfig",) in kept else list(filter(project.owns, named)) or usual
        for config in configs or [""]:
            runs.setdefault(config, kept)
    return runs or {config: [] for config in usual or [""]}


def _prepared(job: TypeScriptJob, *, uses_tsgo: bool) -> Tree:
    """SvelteKit's types must be generated afresh, and with TypeScript 7 svelte-check itself writes files."""
    project = job.project
    is_kit = project.declares("@sveltejs/kit") and (job.tree.root / project.path("src")).is_dir()
    kit = project.find_tool("svelte-kit") if is_kit else None
    if not (kit or uses_tsgo or project.version_of("typescript") >= (7,)):
        return job.tree
    tree = copy.refreshed(job, [project.path(".svelte-kit"), project.path(".svelte-check")])
    if kit:
        job.run(kit, "sync", cwd=tree.root / project.root)
    return tree


def _check(job: TypeScriptJob, tree: Tree, config: str, options: Options) -> Compiled:
    project = job.project
    words = [word for option in options for word in option]
    words += ["--tsconfig", str(tree.root / config)] if config else []
    output = job.run(job.tool, "--output", "machine-verbose", *words, cwd=tree.root / project.root, ok=(0, 1))
    if not COMPLETED.search(output.stdout):
        raise output.failure()
    records = [json.loads(line) for line in RECORD.findall(output.stdout)]
    said = [
        _finding(job, tree, record, strict="--fail-on-warnings" in words)
        for record in records
        if not compiler.is_ignored(job, record.get("code"))
        and not (job.mid_edit and UNUSED.search(str(record.get("code"))))
    ]
    # A file's first syntax error causes the later ones.
    unparsable = {each.path: each for each in reversed(said) if each.rule == SYNTAX}

    def is_named(path: str) -> bool:
        return tsconfig.includes(tree, config, path) if config else path.endswith(".svelte")

    def is_reached(path: str) -> bool:
        return bool(config) and any(map(is_named, project.importers([path], transitive=True)))

    return Compiled(
        [each for each in said if unparsable.get(each.path, each) is each],
        {path for path in job.sources if not path.endswith(".vue") and (is_named(path) or is_reached(path))},
    )


def _finding(job: TypeScriptJob, tree: Tree, record: dict[str, Any], *, strict: bool) -> Finding:
    path, code = compiler.path_of(job, tree, record["filename"]), record.get("code")
    why = compiler.message(job, tree, re.split(r"\nhttps://|\n\n", record["message"])[0])
    if isinstance(code, int):
        rule, fix = f"TS{code}", codes.fix_for(code, path)
    else:
        rule, url = code or record.get("source") or "svelte", record.get("codeDescription", {}).get("href")
        fix = f"rewrite it as {url} describes" if url else "change the code as the message says"
    is_error = record["type"] == "ERROR"
    if is_error and (code in codes.SYNTAX_ERRORS or UNPARSABLE.search(rule)):
        rule, fix = SYNTAX, "mend the syntax here, or close the tag, bracket or string that is open above it"
    line, column = record["start"]["line"] + 1, record["start"]["character"] + 1
    is_fatal = is_error and path.endswith(".json")
    return Finding(
        path,
        line,
        rule,
        why,
        fix,
        column,
        severity="error" if is_error or strict else "warning",
        fatal=is_fatal,
    )
