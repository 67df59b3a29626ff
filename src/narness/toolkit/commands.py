"""Any program as a check: a `[[commands]]` entry, or a plugin's declaration of a simple tool."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from narness.formats import lines, tap
from narness.formats.records import Problem
from narness.model.check import AnyCheck, BuiltIn, Check
from narness.model.config import COVERAGE_FORMATS, TEST_FORMATS, Command
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.outcomes import Instrument, TestCase
from narness.model.project import Project, Selection
from narness.model.suite import Runner, failures
from narness.system import files, process
from narness.system.display import COLOUR_CODE, count
from narness.system.errors import Skip
from narness.system.process import Output
from narness.toolkit import reported
from narness.toolkit.declared import folders, selection
from narness.toolkit.declared.use import Use, use_of

FILE, FILES, FOLDERS, OPTIONS, REPORT = "{file}", "{files}", "{folders}", "{options}", "{report}"
SETTINGS = "{settings}"
DURATION = re.compile(r"\d+(\.\d+)? ?(ms|s|seconds)\b")
EXIT_CODES = range(126)  # above these, the script could not be started or was killed
# The module in `narness.formats` that reads each format. The others are in `xml_reports`.
READERS = {"gnu": "lines", "tsc": "lines", "sarif": "sarif", "eslint": "eslint", "tap": "tap", "lcov": "lcov"}


class CommandCheck(Check[Project]):
    additional = True

    def __init__(self, command: Command) -> None:
        self.command = command
        self.checkpoint, self.tool, self.language = command.checkpoint, command.id, command.language
        self.packages, self.hooks, self.install = command.packages, command.hooks, command.install
        self.program = command.run[0]
        own = (self.program,) if "/" in self.program else ()
        self.settings = tuple(map(posixpath.basename, (*own, *command.settings, *command.also_reads)))
        self.shared_settings = command.tables
        self.lifetime = 0 if command.reads == "anything" else float("inf")
        self.self_contained = command.reads == "files"
        self.takes_files = bool(
            command.rewrites or {FILES, FOLDERS} & {*command.run} or command.runs_in == "excerpt"
        )

    def use_in(self, project: Project) -> Use:
        return use_of(self.command, project)

    def named(self, project: Project) -> str | None:
        return "[[commands]]"

    def locate(self, project: Project) -> Path | None:
        if "/" in self.program:
            return project.folder / self.program if (project.folder / self.program).exists() else None
        return (
            self.use_in(project).program if self.packages or self.hooks else project.find_tool(self.program)
        )

    def searched(self, project: Project) -> str:
        return f"{'the repository' if '/' in self.program else project.searched()} for {self.program}"

    def version(self, job: Job[Project]) -> str:
        return ""  # a script may ignore `--version`, and do its work

    def adopt(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        return new if self._is_own_file(path) else old

    def inputs(self, job: Job[Project]) -> object:
        return self.command, self.use_in(job.project).options if self.command.uses(OPTIONS) else ()

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        if path == posixpath.normpath(self.program):
            return old or new
        if posixpath.basename(path) in self.shared_settings:
            return super().restore(path, old, new)
        return old if self._is_own_file(path) else new

    def _is_own_file(self, path: str) -> bool:
        names = (*self.command.settings, *self.command.also_reads)
        return path == posixpath.normpath(self.program) or f"/{path}".endswith(tuple(f"/{n}" for n in names))

    def reads(self, job: Job[Project]) -> list[str]:
        """Without `paths` or `{files}`, only a build or a test run is taken to read every file."""
        has_scope = self.command.paths or self.takes_files
        return self.taken(job, job.files) if has_scope or self.checkpoint in ("compile", "test") else []

    def plan(self, job: Job[Project]) -> str:
        if job.form == "fast" and not self.command.fast:
            raise Skip("it runs only in the full form")
        paths = self.taken(job, job.files if self.takes_files else job.touched)
        if not paths and (self.command.paths or self.command.shebangs or self.takes_files):
            raise Skip("no file in scope matches its `paths`")
        return f"{' '.join(self.command.run)}, for {count(len(paths), 'file')}"

    def run(self, job: Job[Project]) -> Iterable[Finding]:
        paths = self.taken(job, job.files) if self.takes_files else []
        before = [files.stamp(job.tree.root / path) for path in paths]
        for batch in process.batches(paths) if self.takes_files else [[]]:
            yield from self.findings(job, batch)
        if before != [files.stamp(job.tree.root / path) for path in paths]:
            job.notes.append('files changed while it ran; if it is a fixer, give it rewrites = "in-place"')

    def taken(self, job: Job[Project], paths: Sequence[str]) -> list[str]:
        """Those of the files that the program is for."""
        found = [path for path in paths if selection.takes(self.command, job.tree, path)]
        if found and self.command.uses(OPTIONS):
            return list(filter(self.use_in(job.project).reaches, found))
        return found

    def start(
        self, job: Job[Project], words: Sequence[str], paths: Sequence[str], folder: Path, **rest: Any
    ) -> Output:
        """Run the program in a folder that stands for the project's."""
        program, *args = self._words(job, words, paths)
        found = self.locate(job.project)  # not the job's, which for a replay is another check's
        if found and "/" not in program and found != job.project.find_tool(program):
            program = str(found)
        env = self.use_in(job.project).variables(found)
        return job.run(program, *args, ok=EXIT_CODES, cwd=folder, env=env, **rest)

    def _words(self, job: Job[Project], words: Sequence[str], paths: Sequence[str]) -> list[str]:
        use, given = self.use_in(job.project), [job.argument(path) for path in paths]
        lists = {
            FILES: use.targets(given) if self.command.runs_in == "excerpt" else given,
            FOLDERS: sorted({f"./{posixpath.dirname(each)}" for each in given}),
            OPTIONS: use.options if OPTIONS in words else (),
        }
        if any(SETTINGS in word for word in words):
            file = use.settings_file
            words = [word.replace(SETTINGS, file) for word in words if file or SETTINGS not in word]
        if paths and self.command.uses(FILE):
            words = [word.replace(FILE, given[0]) for word in words]
        return [each for word in words for each in lists.get(word, [self._with_report(job, word)])]

    def _with_report(self, job: Job[Project], word: str) -> str:
        return word.replace(REPORT, str(job.temp / "report")) if REPORT in word else word

    def call(
        self, job: Job[Project], paths: Sequence[str] = (), folder: Path | None = None
    ) -> tuple[Output, list[Any]]:
        """Run the program. With a `format`, also read each report that it wrote, or else what it printed."""
        if folder is None:
            with folders.to_run_in(self.command, job, paths, self.use_in(job.project)) as folder:
                return self.call(job, paths, folder)
        command = self.command
        private = job.temp / "report" if command.uses(REPORT) else None

        def stamps() -> dict[Path, object]:
            found = [private] if private else folder.glob(command.report) if command.report else ()
            return {file: files.stamp(file) for file in sorted(found) if file.is_file()}

        before = stamps()
        output = self.start(job, command.run, paths, folder, merge=command.format in (None, "gnu", "tsc"))
        if output.code and command.exits and output.code not in command.exits:
            raise output.failure()
        if not (command.format or command.regex):
            return output, []
        texts = [COLOUR_CODE.sub("", files.decode(output.raw))]
        if private or command.report:  # one that an earlier run left says nothing of this one
            texts = [files.decode(files.read_bytes(f)) for f, now in stamps().items() if now != before.get(f)]
            if not texts:
                raise output.failure(
                    f"exited {output.code} and did not write {command.report or 'its report'}"
                )
        texts = [text.replace(str(folder), str(job.project.folder)) for text in texts]
        if command.regex:
            return output, [lines.read_matches(command.regex, text) for text in texts]
        module = import_module(f"narness.formats.{READERS.get(str(command.format), 'xml_reports')}")
        try:
            return output, [getattr(module, f"read_{command.format}")(text) for text in texts]
        except ValueError as error:
            raise output.failure(
                f"exited {output.code} with no whole {command.format} report ({error})"
            ) from None

    def cases(self, job: Job[Project], reports: Sequence[Any]) -> list[TestCase]:
        return list(reported.cases_of(job, chain(*reports), self._command_line(job, None)))

    def findings(
        self, job: Job[Project], paths: Sequence[str], folder: Path | None = None
    ) -> Iterator[Finding]:
        output, reports = self.call(job, paths, folder)
        if self.command.exits and self.command.format not in TEST_FORMATS:
            found = self._by_exit_code(job, output, list(chain(*reports)))
            yield from (each for each in found if self.command.runs_in != "excerpt" or each.path in paths)
            return
        if self.command.format in TEST_FORMATS:
            found = self._failures(job, self.cases(job, reports), output)
        elif self.command.format or self.command.regex:
            found = list(self._problems(job, list(chain(*reports))))
        else:
            found = self._recognised(job, output) if output.code else []
        if found or not output.code:
            yield from found
        elif len(paths) > 1:  # it does not say which file is at fault, so ask about each half
            halves = (paths[: len(paths) // 2], paths[len(paths) // 2 :])
            found = [finding for half in halves for finding in self.findings(job, half, folder)]
            yield from found or [self._unlocated(job, output, None)]
        else:
            yield self._unlocated(job, output, paths[0] if paths else None)

    def _by_exit_code(self, job: Job[Project], output: Output, problems: Sequence[Problem]) -> list[Finding]:
        """Only the levels that made the program fail are errors."""
        if not (self.command.format or self.command.regex):
            problems = lines.read_located(COLOUR_CODE.sub("", output.stdout)) if output.code else []
        mild, present = self.command.warnings, {each.level.lower() for each in problems}
        # A program that failed on mild levels alone is set to be strict, at least with the first of them.
        failing = (
            (present - {*mild} or [level for level in mild if level in present][:1]) if output.code else ()
        )
        graded = [
            each._replace(level="error" if each.level.lower() in failing else "warning") for each in problems
        ]
        found = list(self._problems(job, graded))
        if output.code and not found:
            raise output.failure(f"exited {output.code} and named no problem in the repository's files")
        if self.command.uses(OPTIONS):
            return [each for each in found if self.use_in(job.project).reaches(each.path)]
        return found

    def _recognised(self, job: Job[Project], output: Output) -> list[Finding]:
        """What a program that failed says in a format that needs no naming. All of it counts as errors."""
        text = COLOUR_CODE.sub("", files.decode(output.raw))
        if tap.is_tap(text):
            with suppress(ValueError):
                return self._failures(job, self.cases(job, [tap.read_tap(text)]), output)
        problems = [each for each in lines.read_tsc(text) if each.severity == "error"]
        return list(self._problems(job, problems or lines.read_located(text)))

    def _failures(self, job: Job[Project], cases: Sequence[TestCase], output: Output) -> list[Finding]:
        ran = sum(case.outcome != "skipped" for case in cases)
        if not (ran or output.code):
            raise output.failure("ran no test")
        job.notes.append(f"{count(ran, 'test')} run")
        return list(failures(cases))

    def _problems(self, job: Job[Project], problems: Sequence[Problem]) -> Iterator[Finding]:
        """Among a program's other lines, only those about the repository's files are findings."""
        for each in problems:
            path = reported.located(job, each.path)
            if not path and self.command.regex and each.path:
                path = selection.first_in(self.command, job.project, job.path(each.path))
            why, rule = each.message or f"{self.tool} reports this line", each.rule or self.tool
            fix = self._advice(job, path).replace("{rule}", rule)
            if path:
                yield Finding(
                    path, max(each.line, 1), rule, why, fix, each.column, each.end_line, each.severity
                )
            elif self.command.format in ("sarif", "checkstyle"):
                why = f"{each.path}: {why}" if each.path else why
                yield Finding(job.tree.configuration_file, 1, rule, why, fix, severity=each.severity)

    def _unlocated(self, job: Job[Project], output: Output, path: str | None) -> Finding:
        said = DURATION.sub("", output.stdout.replace(str(job.tree.root), ""))
        return Finding(
            path or job.tree.configuration_file,
            1,
            self.tool,
            why=str(output.failure()),
            fix=self._advice(job, path),
            end_line=job.tree.text(path).count("\n") + 1 if path else None,
            identity=f"{output.code} {said}",
        )

    def _advice(self, job: Job[Project], path: str | None) -> str:
        return (
            self.command.fix or f"mend what it reports, until this exits 0: {self._command_line(job, path)}"
        )

    def _command_line(self, job: Job[Project], path: str | None) -> str:
        import shlex

        words = [word.replace(REPORT, "/dev/stdout") for word in self.command.run]
        return shlex.join(self._words(job, words, [path]) if path else words)


class CommandSuite(Runner[Project], BuiltIn[Project]):
    """The commands that name their tests, as one suite that replay can run in a trial."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._checks = [CommandCheck(each) for each in commands if each.names_tests]

    def execute(self, job: Job[Project], selected: Selection, instrument: Instrument) -> Sequence[TestCase]:
        return [case for check in self._checks for case in check.cases(job, check.call(job)[1])]


def check_for(command: Command) -> AnyCheck:
    if command.rewrites:
        from narness.toolkit.declared.fixer import Fixer

        return Fixer(command)
    if command.format in COVERAGE_FORMATS:
        from narness.toolkit.declared.coverage import CoverageCommand

        return CoverageCommand(command)
    return CommandCheck(command)
