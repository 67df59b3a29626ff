"""Running tsc, or a program that takes its options, on one tsconfig."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from narness.api import SYNTAX, Finding, Output, Tree
from narness.languages.typescript import tsconfig
from narness.languages.typescript.project import TypeScriptJob
from narness.languages.typescript.tools import warm
from narness.languages.typescript.tools.compile import codes, copy

FROM_SOURCES = Path(__file__).with_name("from_sources.cjs")
DIAGNOSTIC = re.compile(
    r"^(?:(?P<path>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): )?error TS(?P<code>\d+): (?P<why>.*(?:\n .*)*)",
    re.MULTILINE,
)
HAS_NO_CHECK = (5, 6)


@dataclass
class Compiled:
    findings: list[Finding] = field(default_factory=list)
    included: set[str] = field(default_factory=set)


def compile_config(job: TypeScriptJob, program: Path, config: str) -> Compiled:
    """The compiler reads a referenced project's build output, which may be missing or stale.

    So its library is made to read the sources. Where it has no such library, they are built in a copy.
    """
    project, tree, outputs = job.project, job.tree, []
    build_info = job.scratch / f"{program.name}-{quote(config, safe='')}.tsbuildinfo"
    references = project.references(config)
    package = project.find_package("typescript") if program.name == "tsc" else None
    if package and (kept := _from_warm(job, config, build_info)):
        outputs.append(kept)
    elif references and package and (library := package / "lib/typescript.js").exists():
        outputs.append(job.run("node", FROM_SOURCES, library, tree.root / config, build_info, ok=(0, 1)))
    else:
        if references:
            tree = copy.refreshed(job, [path for each in references for path in tsconfig.outputs(tree, each)])
        plain, folder = ["--pretty", "false"], tree.root / project.root
        if references:
            is_old = program.name != "tsgo" and (0,) < project.version_of("typescript") < HAS_NO_CHECK
            build = [
                "--build",
                *(str(tree.root / each) for each in references),
                *([] if is_old else ["--noCheck"]),
            ]
            outputs.append(job.run(program, *build, *plain, cwd=folder, ok=None))
        options = ["--noEmit", "--emitDeclarationOnly", "false", *plain, "--listFiles"]
        options += ["--incremental", "--tsBuildInfoFile", str(build_info)]
        outputs.append(job.run(program, "-p", tree.root / config, *options, cwd=folder, ok=(0, 1, 2)))
    listed = (line for line in outputs[-1].stdout.split("\n") if line.startswith("/"))
    return Compiled(
        [finding for output in outputs for finding in _findings(job, tree, config, output)],
        {path_of(job, tree, line) for line in listed},
    )


def _from_warm(job: TypeScriptJob, config: str, build_info: Path) -> Output | None:
    file, references = str(job.tree.root / config), bool(job.project.references(config))
    said = warm.ask(job, config=file, tsBuildInfoFile=str(build_info), references=references)
    return Output("tsc", said["code"], os.fsencode(said["stdout"]), "") if said else None


def _findings(job: TypeScriptJob, tree: Tree, config: str, output: Output) -> Iterator[Finding]:
    said = list(DIAGNOSTIC.finditer(output.stdout))
    if output.code and not said:
        raise output.failure()
    reached_sources = any(job.project.speaks(each["path"] or "") for each in said)
    unparsable: set[str] = set()
    for each in said:
        code, path = int(each["code"]), path_of(job, tree, each["path"]) if each["path"] else config
        # A file's first syntax error causes the later ones.
        if path in unparsable or is_ignored(job, code):
            continue
        why, fix = message(job, tree, each["why"]), codes.fix_for(code, path)
        line, column = int(each["line"] or 1), int(each["column"] or 1)
        finding = Finding(path, line, f"TS{code}", why, fix, column, fatal=not reached_sources)
        if code in codes.SYNTAX_ERRORS:
            unparsable.add(path)
            finding = replace(finding, rule=SYNTAX, fatal=True)
        yield finding


def is_ignored(job: TypeScriptJob, code: object) -> bool:
    return code in codes.NO_INPUTS or (job.mid_edit and code in codes.UNUSED)


def message(job: TypeScriptJob, tree: Tree, text: str) -> str:
    return " ".join(text.replace(str(tree.root), str(job.tree.root)).split())


def path_of(job: TypeScriptJob, tree: Tree, reported: str) -> str:
    """Seen from a snapshot or a copy, an installed package is far away in the work tree."""
    path = os.path.normpath(tree.root / job.project.root / reported)
    for root in (tree.root, job.tree.root, job.tree.home, job.tree.main):
        path = path.removeprefix(f"{root}/")
    return path
