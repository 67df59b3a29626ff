import posixpath
from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import Any

from narness.api import SYNTAX, Calling, Finding, Skip, matches
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tool_settings import ToolSettings
from narness.languages.python.tools.compile.checker import Targets, TypeChecker
from narness.languages.python.tools.compile.interface import parses
from narness.languages.python.tools.compile.rules import fix_for

UNUSED = frozenset(
    {"reportUnusedImport", "reportUnusedVariable", "reportUnusedFunction", "reportUnusedClass"}
)
# Without this, the launcher from PyPI asks the network for a newer version on every run.
LAUNCHER = {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
BASELINE = ".basedpyright/baseline.json"


class Pyright(TypeChecker):
    tool = "pyright"
    hooks = ("pyright",)
    calling = Calling(tool, (tool,))
    unfollowed = "-p|--(project|verifytypes)"
    settings = ("pyrightconfig.json", "pyproject.toml")
    shared_settings = MappingProxyType({"pyproject.toml": ("tool.pyright", "tool.basedpyright")})

    def settings_in(self, project: PythonProject) -> ToolSettings | None:
        return project.find_settings("pyright", self.settings)

    def options(self, job: PythonJob) -> list[str]:
        return ["--outputjson"]

    def covered(self, job: PythonJob, paths: Sequence[str]) -> Sequence[str]:
        """Files on the command line obey `exclude`, but replace `include`."""
        found = self.settings_in(job.project)
        if not found or not found.table.get("include"):
            return paths
        folder = posixpath.dirname(found.path)
        globs = [posixpath.normpath(posixpath.join("/", folder, each)) for each in found.table["include"]]
        return paths if "/" in globs else [path for path in paths if matches(globs, path)]

    def diagnose(self, job: PythonJob, targets: Targets) -> Iterator[Finding]:
        python = ["--pythonpath", str(job.project.interpreter)] if job.project.interpreter else []
        found = self.settings_in(job.project)
        config = ["--project", str(job.tree.root / found.path)] if found else []
        command = [str(job.tool), *self.options(job), *python, *config]
        if targets is None:
            outputs = [job.run(*command, env=LAUNCHER, ok=(0, 1))]
        else:
            outputs = list(job.run_on(targets, *command, env=LAUNCHER, ok=(0, 1)))
        reports = [output.json() for output in outputs]
        if not any(report["summary"]["filesAnalyzed"] for report in reports):
            raise Skip(f"{self.tool}'s settings exclude the files in scope")
        for reported in (each for report in reports for each in report["generalDiagnostics"]):
            if reported["severity"] != "information" and not (
                job.mid_edit and reported.get("rule") in UNUSED
            ):
                yield _finding(job, reported)


class Basedpyright(Pyright):
    """A fork, which also reads pyright's settings."""

    tool = "basedpyright"
    hooks = ("basedpyright",)
    calling = Calling(tool, (tool,))

    def settings_in(self, project: PythonProject) -> ToolSettings | None:
        return project.find_settings(self.tool, self.settings) or super().settings_in(project)

    def named(self, project: PythonProject) -> str | None:
        is_meant = project.find_settings(self.tool, ["pyproject.toml"]) or self.hinted(project)
        found = self.settings_in(project)
        return found.path if found and is_meant else None

    def options(self, job: PythonJob) -> list[str]:
        """It would rewrite its baseline once an error in that is gone."""
        found = self.settings_in(job.project)
        has_baseline = (found and "baselineFile" in found.table) or job.project.nearest([BASELINE])
        return [*super().options(job), *(["--baselinemode=discard"] if has_baseline else [])]


def _finding(job: PythonJob, reported: dict[str, Any]) -> Finding:
    path = job.path(reported["file"])
    rule = reported.get("rule") or ("general" if parses(job.tree.text(path)) else SYNTAX)
    origin = {"line": 0, "character": 0}  # an import cycle belongs to no line
    start, end = (reported.get("range", {}).get(side, origin) for side in ("start", "end"))
    return Finding(
        path,
        start["line"] + 1,
        rule,
        why="; ".join(line.strip() for line in reported["message"].splitlines()),
        fix=fix_for(rule, f"https://microsoft.github.io/pyright/#/configuration?id={rule}"),
        column=start["character"] + 1,
        end_line=end["line"] + 1,
        severity="warning" if reported["severity"] == "warning" else "error",
    )
