"""Biome, which both formats and lints. Of its reports, only GitHub's keeps its form between versions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from narness.api import MEND_SYNTAX, SYNTAX, Check, Finding, Job, Skip, join
from narness.languages.typescript import COMPONENTS
from narness.languages.typescript.checker_calls import calls_of, is_given
from narness.languages.typescript.project import TypeScriptProject

ANNOTATION = re.compile(
    r"^::(?P<level>\w+) title=(?P<title>[^,]*),file=(?P<path>.*?),line=(?P<line>\d+),"
    r"endLine=(?P<end>\d+),col=(?P<column>\d+),endColumn=\d+::(?P<why>.*)",
    re.MULTILINE,
)
SETTINGS_OPTION = "--config-path"
ALL_EXCLUDED = "No files were processed"


class Biome(Check[TypeScriptProject]):
    language = "typescript"
    tool = "biome"
    packages = ("@biomejs/biome",)
    per_file = True
    settings = ("biome.json", "biome.jsonc")
    section: str
    """The table of its settings that can turn this job off."""

    def named(self, project: TypeScriptProject) -> str | None:
        found = self._given(project) or project.nearest(self.settings)
        switches = (project.json(path).get(self.section, {}).get("enabled") for path in found)
        is_on = next((switch for switch in switches if switch is not None), True)
        return found[0] if found and is_on else None

    def hinted(self, project: TypeScriptProject) -> str | None:
        has_settings = self._given(project) or project.nearest(self.settings)
        return None if has_settings else project.declares("@biomejs/biome")

    def inputs(self, job: Job[TypeScriptProject]) -> object:
        return list(map(job.tree.text, self._given(job.project)))

    def settings_option(self, job: Job[TypeScriptProject]) -> list[str]:
        return [f"{SETTINGS_OPTION}={job.tree.root / path}" for path in self._given(job.project)]

    def _given(self, project: TypeScriptProject) -> list[str]:
        """The first settings file that a script names, by itself or by its folder."""
        named = (
            join(call.folder, option[1])
            for call in calls_of(project, self.tool)
            for option in call.split([SETTINGS_OPTION])[0]
            if option[0] == SETTINGS_OPTION
        )
        files = (each for path in named for each in (*(join(path, name) for name in self.settings), path))
        return list(filter(project.tree.exists, files))[:1]

    def diagnose(self, job: Job[TypeScriptProject], command: str) -> Iterator[Finding]:
        """What `biome COMMAND` says of the sources. Each rule is Biome's category, such as "format"."""
        options = ["--reporter=github", "--max-diagnostics=none", "--colors=off", *self.settings_option(job)]
        outputs = list(job.run_on(job.sources, job.tool, command, *options, ok=(0, 1)))
        if not (useful := [output for output in outputs if ALL_EXCLUDED not in output.stderr]):
            raise Skip("biome's settings exclude the files in scope")
        for output in useful:
            said = [each for each in ANNOTATION.finditer(output.stdout) if each["level"] != "notice"]
            unparsable = {each["path"] for each in said if each["title"] == "parse"}
            if (output.code and not said) or any(each["title"].startswith("internal") for each in said):
                raise output.failure()
            # A file's first syntax error causes the later ones.
            for path in unparsable:
                yield _finding(job, next(e for e in said if (e["path"], e["title"]) == (path, "parse")))
            yield from (_finding(job, each) for each in said if each["path"] not in unparsable)


def _finding(job: Job[TypeScriptProject], said: re.Match[str]) -> Finding:
    rule = said["title"]
    fix = f"rewrite it as `biome explain {rule.rpartition('/')[2]}` shows"
    if rule == "parse":
        rule, fix = SYNTAX, MEND_SYNTAX
    elif not rule.startswith("lint/"):
        fix = "correct or remove the comment or setting that the message names"
    path, why = job.path(unquote(said["path"])), unquote(said["why"])
    finding = Finding(path, int(said["line"]), rule, why, fix, int(said["column"]), int(said["end"]))
    # It may read only a component's script, and then warns of every name that just the markup uses.
    is_doubtful = path.endswith(COMPONENTS) and said["level"] == "warning"
    is_allowed = said["level"] == "warning" and not is_given(job.project, "biome", "--error-on-warnings")
    return replace(finding, severity="warning", minor=is_doubtful) if is_doubtful or is_allowed else finding
