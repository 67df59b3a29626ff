"""ruff and flake8."""

import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import Any

from narness.api import SYNTAX, Calling, Finding, Skip, count
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tool_settings import RUFF_FILES
from narness.languages.python.tools.lint_defaults import by_certainty
from narness.languages.python.tools.lint_rules import UNUSED, known_fix
from narness.languages.python.tools.pinned import PinnedCheck
from narness.languages.python.tools.undeclared import PythonImports

# In place of an option, whose name changed in ruff 0.1.
AS_JSON = {"RUFF_OUTPUT_FORMAT": "json", "RUFF_FORMAT": "json"}
EXCLUDING = frozenset({"--exclude", "--extend-exclude"})


class PythonLinter(PinnedCheck):
    checkpoint = "lint"
    per_file = True

    def files(self, job: PythonJob) -> Sequence[str]:
        raise NotImplementedError

    def lint(self, job: PythonJob) -> Iterable[Finding]:
        raise NotImplementedError

    def reads(self, job: PythonJob) -> Sequence[str]:
        return self.files(job)

    def plan(self, job: PythonJob) -> str:
        if not (files := self.files(job)):
            raise Skip(
                f"{self.tool}'s settings exclude the files in scope"
                if job.sources
                else "no python file in scope"
            )
        return count(len(files), "file")

    def findings(self, job: PythonJob) -> Iterator[Finding]:
        unparsable: set[str] = set()
        for finding in self.lint(job):
            # A file's first syntax error causes the later ones, unless the syntax is merely too new.
            if finding.rule == SYNTAX and "Python 3" not in finding.why:
                if finding.path in unparsable:
                    continue
                unparsable.add(finding.path)
            if not (job.mid_edit and finding.rule in UNUSED):
                yield finding


class Ruff(PythonLinter):
    tool = "ruff"
    hooks = ("ruff", "ruff-check")
    default = True
    calling = Calling(
        "ruff check",
        ("ruff", "ruff-check"),
        "--preview",
        "--((extend-)?(select|ignore)|line-length|target-version|config)",
    )
    self_contained = True
    settings = RUFF_FILES
    shared_settings = MappingProxyType({"pyproject.toml": ("tool.ruff",)})

    def reads(self, job: PythonJob) -> Sequence[str]:
        return job.project.not_excluded_by_ruff(self.files(job), "lint")

    def needs_setting(self, finding: Finding) -> bool:
        return finding.rule in (SYNTAX, "I001")  # the order of imports is a style

    def named(self, project: PythonProject) -> str | None:
        if not (found := project.find_settings("ruff", self.settings)):
            return None
        lints = not {"lint", "select", "extend-select", "ignore"}.isdisjoint(found.table)
        return found.path if lints or not Flake8().named(project) else None

    def files(self, job: PythonJob) -> Sequence[str]:
        return [path for path in job.files if job.project.speaks(path) or path.endswith(".ipynb")]

    def findings_of_other_version(self, job: PythonJob) -> Iterator[Finding]:
        """Every version has Pyflakes' rules."""
        return (each for each in self.findings(job) if re.fullmatch(rf"F\d+|{SYNTAX}", each.rule))

    def lint(self, job: PythonJob) -> Iterable[Finding]:
        return self._reported(job) if self.is_chosen(job) else by_certainty(job.project, self._reported(job))

    def _reported(self, job: PythonJob) -> Iterator[Finding]:
        options = ["--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", *self.given(job.project)]
        outputs = list(job.run_on(self.files(job), job.tool, "check", *options, env=AS_JSON, ok=(0, 1)))
        if all("No Python files found" in output.stderr for output in outputs):
            raise Skip("ruff's settings exclude the files in scope")
        for output in outputs:
            for reported in output.json():
                path = job.path(reported["filename"])
                if reported["code"] == "E902" and (text := job.project.transcoded(path)):
                    piped = ["--stdin-filename", job.argument(path), "-"]
                    again = job.run(
                        job.tool, "check", *options, *piped, env=AS_JSON, stdin=text.encode(), ok=(0, 1)
                    )
                    yield from (self._finding(job, each) for each in again.json())
                else:
                    yield self._finding(job, reported)

    def _finding(self, job: PythonJob, reported: dict[str, Any]) -> Finding:
        rule = SYNTAX if reported["code"] in (None, "invalid-syntax", "E999") else reported["code"]
        why, start, cell = reported["message"], reported["location"], reported.get("cell")
        fix = self._fix(job, rule, reported)
        path = job.path(reported["filename"])
        if cell:
            return Finding(path, 1, rule, f"cell {cell}, line {start['row']}: {why}", fix, identity=why)
        return Finding(path, start["row"], rule, why, fix, start["column"], reported["end_location"]["row"])

    def _fix(self, job: PythonJob, rule: str, reported: dict[str, Any]) -> str:
        if rule == "I001":  # the right order is more than a reader can guess
            program = "ruff" if shutil.which("ruff") == str(job.tool) else shlex.quote(str(job.tool))
            file = shlex.quote(f"./{job.path(reported['filename'])}")
            return f"sort the imports: run `{program} check --select I001 --fix {file}`"
        if suggestion := (reported.get("fix") or {}).get("message"):
            return f"{suggestion[0].lower()}{suggestion[1:]}"
        return (
            known_fix(rule)
            or f"rewrite it as in the example at {reported.get('url') or f'`ruff rule {rule}`'}"
        )


class Flake8(PythonLinter):
    tool = "flake8"
    hooks = ("flake8",)
    calling = Calling(
        tool, (tool,), valued=r"--((extend-)?(select|ignore|exclude)|max-[\w-]+|per-file-ignores|config)"
    )
    settings = ("setup.cfg", "tox.ini", ".flake8")
    shared_settings = MappingProxyType({"setup.cfg": ("[flake8",), "tox.ini": ("[flake8",)})
    FORMAT = "%(path)s\t%(row)d\t%(col)d\t%(code)s\t%(text)s"
    LINE = re.compile(r"^(.+)\t(\d+)\t(\d+)\t([A-Z]+\d+)\t(.*)$", re.MULTILINE)

    def fallback(self) -> PinnedCheck:
        return Ruff()

    def files(self, job: PythonJob) -> Sequence[str]:
        """flake8 lints a file that it is given even if the folder is excluded, and stubs only when given."""
        found = job.project.find_settings("flake8", self.settings)
        settings = found.table if found else {}
        listed = [str(settings.get(key, "")) for key in ("exclude", "extend-exclude", "extend_exclude")]
        usage = job.project.usage_of(self.calling)

        def excluded(path: str, options: Sequence[str]) -> bool:
            given = (value for option, value in pairwise(options) if option in EXCLUDING)
            words = re.findall(r"[^,\s]+", ",".join([*listed, *given]))
            patterns = [PurePosixPath(each).as_posix() for each in words]
            file = PurePosixPath(job.argument(path))
            names = [
                name for part in (file, *file.parents[:-1]) for name in (part.name, str(part), f"/{part}")
            ]
            return any(fnmatch(name, pattern) for name in names for pattern in patterns)

        def is_linted(path: str) -> bool:
            """What one call excludes, another may check."""
            return not excluded(path, usage.options) or any(
                call.reaches(path) and not excluded(path, call.options) for call in usage.commands
            )

        return [path for path in job.sources if path.endswith(".py") and is_linted(path)]

    def lint(self, job: PythonJob) -> Iterator[Finding]:
        found = job.project.find_settings("flake8", self.settings)
        # flake8 looks in no folder above.
        options = [*([f"--config={job.tree.root / found.path}"] if found else []), *self.given(job.project)]
        # `files` has applied the call's exclusions.
        options = [word for before, word in pairwise(["", *options]) if EXCLUDING.isdisjoint((before, word))]
        for output in job.run_on(self.files(job), job.tool, *options, f"--format={self.FORMAT}", ok=(0, 1)):
            lines = self.LINE.findall(output.stdout)
            if output.code and not lines:
                raise output.failure()
            for path, line, column, code, why in lines:
                rule = SYNTAX if code == "E999" else code
                fix = known_fix(rule) or f"rewrite the line as the message says, or mark it `# noqa: {code}`"
                yield Finding(job.path(path), max(int(line), 1), rule, why, fix, max(int(column), 1))


CHECKS = [Ruff(), Flake8(), PythonImports()]
