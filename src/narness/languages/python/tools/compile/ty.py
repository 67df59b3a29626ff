import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from narness.api import SYNTAX, Calling, Finding, Skip, matches
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tools.compile import ty_server
from narness.languages.python.tools.compile.certainty import NO_MEMBER, Certainty
from narness.languages.python.tools.compile.checker import Targets, TypeChecker
from narness.languages.python.tools.compile.definitions import Definitions
from narness.languages.python.tools.compile.language_server import ERROR, WARNING
from narness.languages.python.tools.compile.rules import fix_for

NOTES = re.compile(r"\n\n(?:info|help|warning|error): ")  # which the command's report leaves out
UNREADABLE = "io"


class Ty(TypeChecker):
    tool = "ty"
    hooks = ("ty", "ty-check")
    calling = Calling("ty check", ("ty", "ty-check"))
    default = True
    settings = ("ty.toml", "pyproject.toml")
    shared_settings = MappingProxyType({"pyproject.toml": ("tool.ty",)})

    def hinted(self, project: PythonProject) -> str | None:
        return super().hinted(project) or project.has_task("ty check")

    def reads(self, job: PythonJob) -> list[str]:
        found = job.project.find_settings(self.tool, self.settings)
        scope = found.table.get("src", {}) if found else {}
        included, excluded = (
            [posixpath.normpath(f"/{glob}") for glob in scope.get(key, ()) if glob != "."]
            for key in ("include", "exclude")
        )
        relative = {path: job.argument(path) for path in job.sources}
        taken = (path for path, each in relative.items() if not included or matches(included, each))
        return [path for path in taken if not matches(excluded, relative[path])]

    def diagnose(self, job: PythonJob, targets: Targets) -> Iterator[Finding]:
        found = _ask_server(job, targets) if targets else None
        certainty = None if self.is_chosen(job) else Certainty(job.project)
        for finding in _run_command(job, targets) if found is None else found:
            if finding.rule == UNREADABLE:
                yield from _unreadable(job, finding)
            elif any(map(job.project.transcoded, _lacking_member(job, finding))):
                continue  # ty takes it for empty
            elif severity := certainty.severity(finding) if certainty else finding.severity:
                yield replace(finding, severity=severity)


def _unreadable(job: PythonJob, finding: Finding) -> Iterator[Finding]:
    fix = "save the file as UTF-8"
    if "not a valid UTF-8 path" in finding.why:
        job.pass_over(
            [path for path in job.sources if not path.isprintable()], "ty skips it; rename it in UTF-8"
        )
    elif not job.project.transcoded(finding.path):  # which raises if the file cannot be read at all
        yield replace(
            finding, rule=SYNTAX, why="the file is not UTF-8, and has no coding line that fits", fix=fix
        )
    elif finding.path in job.sources:
        job.pass_over([finding.path], f"ty reads only UTF-8; {fix}")
    else:
        job.notes.append(f"{finding.path} is not UTF-8, so it and the use of it are not type-checked")


def _lacking_member(job: PythonJob, finding: Finding) -> list[str]:
    """The files of the module that a finding says has no such member."""
    module = NO_MEMBER.match(finding.why)
    return Definitions(job.project).files_of(module[1]) if module else []


def _ask_server(job: PythonJob, targets: Sequence[str]) -> list[Finding] | None:
    server = ty_server.up_to_date(job)
    answers = server.diagnostics([job.tree.root / path for path in targets]) if server else None
    if answers is None:
        return None
    return [
        _from_server(path, each)
        for path, diagnostics in zip(targets, answers, strict=True)
        for each in diagnostics
        if each["severity"] in (ERROR, WARNING)
    ]


def _run_command(job: PythonJob, targets: Targets) -> Iterator[Finding]:
    python = ["--python", str(job.project.interpreter)] if job.project.interpreter else []
    command = [str(job.tool), "check", "--output-format=gitlab", "--force-exclude", *python]
    outputs = (
        [job.run(*command, ok=None)] if targets is None else list(job.run_on(targets, *command, ok=None))
    )
    for output in outputs:
        if output.code not in (0, 1) and not (output.code == 2 and f'"{UNREADABLE}"' in output.stdout):
            raise output.failure()
    if all("No python files found" in output.stderr for output in outputs):
        raise Skip("ty's settings exclude the files in scope")
    for output in outputs:
        yield from (_from_command(job, each) for each in output.json() if each["severity"] != "info")


def _from_server(path: str, reported: dict[str, Any]) -> Finding:
    start, end = reported["range"]["start"], reported["range"]["end"]
    why = NOTES.split(reported["message"])[0]
    place = (path, start["line"] + 1, start["character"] + 1, end["line"] + 1)
    return _finding(*place, reported["code"], why, warns=reported["severity"] == WARNING)


def _from_command(job: PythonJob, reported: dict[str, Any]) -> Finding:
    name, location = reported["check_name"], reported["location"]
    start, end = location["positions"]["begin"], location["positions"]["end"]
    why = reported["description"].removeprefix(f"{name}: ")
    place = (job.path(location["path"]), start["line"], start["column"], end["line"])
    return _finding(*place, name, why, warns=reported["severity"] == "minor")


def _finding(
    path: str, line: int, column: int, end_line: int, name: str, why: str, *, warns: bool
) -> Finding:
    rule = SYNTAX if name == "invalid-syntax" else name
    fix = fix_for(rule, f"https://docs.astral.sh/ty/reference/rules/#{name}")
    return Finding(
        path, line, rule, why, fix, column=column, end_line=end_line, severity="warning" if warns else "error"
    )
