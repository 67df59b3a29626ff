"""ruff format and black. Both print unified diffs, in every version."""

import re
from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType

from narness.api import MEND_SYNTAX, SYNTAX, Calling, FileFormatter, Finding, Output, Skip, count
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tool_settings import RUFF_FILES
from narness.languages.python.tools.pinned import PinnedCheck

# A file's header, then its first hunk up to the first line that differs.
DIFF = re.compile(
    r"^--- (?P<path>.+?)(?P<cell>:cell \d+)?(?:\t.*)?\n\+\+\+ (?P=path).*\n"
    r"@@ -(?P<start>\d+).*\n(?P<context>(?: .*\n)*)",
    re.MULTILINE,
)
TOTAL = re.compile(r"^(\d+) files? would be reformatted", re.MULTILINE)
NOT_UTF8 = re.compile(r"^error: Failed to read (.+): stream did not contain valid UTF-8", re.MULTILINE)
ALL_EXCLUDED = "No Python files"  # how both tools begin to say so


class PythonFormatter(PinnedCheck, FileFormatter[PythonProject]):
    syntax_errors: tuple[re.Pattern[str], ...]
    """The ways in which the tool's versions say that a file does not parse."""

    def options(self, job: PythonJob) -> list[str]:
        """The arguments that make the tool a formatter that writes no cache and skips excluded files."""
        raise NotImplementedError

    def files(self, job: PythonJob) -> Sequence[str]:
        return job.sources

    def reads(self, job: PythonJob) -> Sequence[str]:
        return self.files(job)

    def plan(self, job: PythonJob) -> str:
        if not (files := self.files(job)):
            raise Skip("no python file in scope")
        return count(len(files), "file")

    def findings(self, job: PythonJob) -> Iterator[Finding]:
        return FileFormatter.run(self, job)

    def findings_of_other_version(self, job: PythonJob) -> Iterable[Finding]:
        """Another version has another style. With no findings, nothing is formatted either."""
        return ()

    def differences(self, job: PythonJob) -> Iterator[tuple[str, int] | Finding]:
        outputs = list(job.run_on(self.files(job), job.tool, *self.options(job), "--diff", ok=None))
        if all(ALL_EXCLUDED in output.stderr for output in outputs):
            raise Skip(f"{self.tool}'s settings exclude the files in scope")
        for output in outputs:
            unparsable = list(self._unparsable(job, output))
            unread = list(filter(job.project.transcoded, map(job.path, NOT_UTF8.findall(output.stderr))))
            errors, explained = re.findall(r"^error: ", output.stderr, re.MULTILINE), [*unparsable, *unread]
            if len(errors) > len(explained) or (output.code and not explained and not output.raw):
                raise output.failure()
            job.pass_over(unread, f"{self.tool} reads only UTF-8; save the file as UTF-8")
            yield from unparsable
            lines: dict[str, int] = {}
            # black prints each diff with the byte-order mark and the line ends of its file.
            for match in DIFF.finditer(re.sub("[\ufeff\r]", "", output.stdout)):
                line = 1 if match["cell"] else int(match["start"]) + match["context"].count("\n")
                lines.setdefault(job.path(match["path"]), max(line, 1))
            if (total := TOTAL.search(output.stderr)) and int(total[1]) != len(lines):
                raise output.failure("printed a diff that narness cannot read")
            yield from lines.items()

    def reformat(self, job: PythonJob, path: str, content: bytes) -> bytes:
        output = job.run(
            job.tool, *self.options(job), "--stdin-filename", job.argument(path), "-", stdin=content
        )
        # For an excluded file, older versions print nothing at all.
        return output.raw if output.raw or not content.strip() else content

    def _unparsable(self, job: PythonJob, output: Output) -> Iterator[Finding]:
        for pattern in self.syntax_errors:
            for match in pattern.finditer(output.stderr):
                said = match.groupdict()
                why = said.get("why") or f"{self.tool} cannot parse this line"
                line, column = max(int(said["line"]), 1), max(int(said["column"]), 1)
                yield Finding(job.path(said["path"]), line, SYNTAX, why, MEND_SYNTAX, column)


class RuffFormat(PythonFormatter):
    tool = "ruff"
    hooks = ("ruff-format",)
    self_contained = True
    calling = Calling("ruff format", ("ruff-format",), "--preview", "--(line-length|target-version|config)")
    settings = RUFF_FILES
    shared_settings = MappingProxyType({"pyproject.toml": ("tool.ruff",)})
    syntax_errors = (
        re.compile(
            r"^error: Failed to parse (?P<path>.+?)(?::(?:cell )?\d+)??"
            r":(?P<line>\d+):(?P<column>\d+): (?P<why>.*)",
            re.MULTILINE,
        ),
    )

    def named(self, project: PythonProject) -> str | None:
        if not (found := project.find_settings("ruff", self.settings)) or _predates_formatter(project):
            return None
        black = Black()
        runs_black = project.has_hook(*black.hooks) or (black.hinted(project) and black.locate(project))
        uses_black = black.named(project) or runs_black
        return None if uses_black and "format" not in found.table else found.path

    def hinted(self, project: PythonProject) -> str | None:
        found = project.has_hook("ruff-format") or project.has_task("ruff format")
        return None if found and _predates_formatter(project) else found

    def files(self, job: PythonJob) -> Sequence[str]:
        return [path for path in job.files if job.project.speaks(path) or path.endswith(".ipynb")]

    def reads(self, job: PythonJob) -> Sequence[str]:
        return job.project.not_excluded_by_ruff(self.files(job), "format")

    def options(self, job: PythonJob) -> list[str]:
        return ["format", "--no-cache", "--force-exclude", *self.given(job.project)]


class Black(PythonFormatter):
    tool = "black"
    settings = ("pyproject.toml",)
    shared_settings = MappingProxyType({"pyproject.toml": ("tool.black",)})
    hooks = ("black", "black-jupyter")
    calling = Calling(
        tool, hooks, r"-[SC]|--(skip-[\w-]+|preview)", "-[lt]|--(line-length|target-version|config)"
    )
    syntax_errors = (
        re.compile(r"^error: cannot parse[^:\n]*: (?P<path>.+):(?P<line>\d+):(?P<column>\d+)$", re.MULTILINE),
        re.compile(
            r"^error: cannot format (?P<path>.+?): Cannot parse[^:\n]*: (?P<line>\d+):(?P<column>\d+)",
            re.MULTILINE,
        ),
    )

    def options(self, job: PythonJob) -> list[str]:
        """Black applies only `force-exclude` to named files, so all three settings go there."""
        found = job.project.find_settings("black", self.settings)
        settings = {key.replace("_", "-"): value for key, value in (found.table if found else {}).items()}
        patterns = [
            settings[key] for key in ("exclude", "extend-exclude", "force-exclude") if settings.get(key)
        ]
        excluding = [f"--force-exclude={'|'.join(map(_group, patterns))}"] if patterns else []
        return [*excluding, *self.given(job.project)]


def _predates_formatter(project: PythonProject) -> bool:
    pin = project.copy_of("ruff").pin
    return bool(pin and re.fullmatch(r"ruff==0\.(0\.\d+|1\.[01])", pin.requirement))


def _group(pattern: object) -> str:
    """A regex that keeps its meaning inside a larger one. To black, one with a line break is verbose."""
    text = str(pattern)
    if "\n" in text or text.startswith("(?x)"):
        return f"(?x:{text.replace('(?x)', '')}\n)"
    return f"(?-x:{text})"


CHECKS = [RuffFormat(), Black()]
