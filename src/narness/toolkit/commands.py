"""Any program as a check: a `[[commands]]` entry, or a plugin's declaration of a simple tool."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from narness.formats import lines, tap
from narness.formats.records import Problem
from narness.model import code
from narness.model.check import AnyCheck, BuiltIn, Check
from narness.model.config import COVERAGE_FORMATS, TEST_FORMATS, Command
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.outcomes import TestCase
from narness.model.project import Project, Selection
from narness.model.suite import Instrument, Runner, failures
from narness.system import files, globs, process
from narness.system.display import COLOUR_CODE, count
from narness.system.errors import Skip
from narness.system.process import Output
from narness.toolkit import reported
from narness.toolkit.coverage import LineMeter, Measurement

FILES, REPORT = "{files}", "{report}"
DURATION = re.compile(r"\d+(\.\d+)? ?(ms|s|seconds)\b")
EXIT_CODES = range(126)  # above these, the script could not be started or was killed
READERS = {"gnu": "lines", "tsc": "lines", "sarif": "sarif", "tap": "tap", "lcov": "lcov"}  # the rest are XML


class CommandCheck(Check[Project]):
    additional = True
    lifetime = 0  # a script may read anything

    def __init__(self, command: Command) -> None:
        self.command = command
        self.checkpoint = command.checkpoint
        self.tool = command.id
        self.program = command.run[0]
        self.settings = (posixpath.basename(self.program),) if "/" in self.program else ()

    def named(self, project: Project) -> str | None:
        return "[[commands]]"

    def locate(self, project: Project) -> Path | None:
        if "/" not in self.program:
            return project.find_tool(self.program)
        return project.folder / self.program if (project.folder / self.program).exists() else None

    def searched(self, project: Project) -> str:
        return f"{'the repository' if '/' in self.program else 'PATH'} for {self.program}"

    def version(self, job: Job[Project]) -> str:
        return ""  # a script may ignore `--version`, and do its work

    def adopt(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        return new if path == posixpath.normpath(self.program) else old

    def inputs(self, job: Job[Project]) -> object:
        return self.command

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        return self.adopt(path, new, old or new)

    def reads(self, job: Job[Project]) -> list[str]:
        """Without `paths` or `{files}`, only a build or a test run is taken to read every file."""
        is_aimed = self.command.paths or FILES in self.command.run
        return self._matching(job.files) if is_aimed or self.checkpoint in ("compile", "test") else []

    def plan(self, job: Job[Project]) -> str:
        paths = self._matching(job.files if FILES in self.command.run else job.touched)
        if not paths and (self.command.paths or FILES in self.command.run):
            raise Skip("no file in scope matches its `paths`")
        return f"{' '.join(self.command.run)}, for {count(len(paths), 'file')}"

    def run(self, job: Job[Project]) -> Iterable[Finding]:
        if FILES in self.command.run:
            for batch in process.batches(self._matching(job.files)):
                yield from self._findings(job, batch)
        else:
            yield from self._findings(job, [])

    def _matching(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if not self.command.paths or globs.matches(self.command.paths, path)]

    def call(self, job: Job[Project], paths: Sequence[str] = ()) -> tuple[Output, list[Any]]:
        """Run the program. With a `format`, also read each report that it wrote, or else what it printed."""
        command, given = self.command, [job.argument(path) for path in paths]
        private = job.temp / "report" if any(REPORT in word for word in command.run) else None
        words = (word.replace(REPORT, str(private)) for word in command.run)
        args = [each for word in words for each in (given if word == FILES else [word])]

        def stamps() -> dict[Path, object]:
            found = (
                [private] if private else job.project.folder.glob(command.report) if command.report else ()
            )
            return {file: files.stamp(file) for file in sorted(found) if file.is_file()}

        before = stamps()
        output = job.run(*args, ok=EXIT_CODES, merge=command.format in (None, "gnu", "tsc"))
        if not command.format:
            return output, []
        texts = [COLOUR_CODE.sub("", files.decode(output.raw))]
        if private or command.report:  # one that an earlier run left says nothing of this one
            texts = [files.decode(files.read_bytes(f)) for f, now in stamps().items() if now != before.get(f)]
            if not texts:
                raise output.failure(
                    f"exited {output.code} and did not write {command.report or 'its report'}"
                )
        module = import_module(f"narness.formats.{READERS.get(command.format, 'xml_reports')}")
        try:
            return output, [getattr(module, f"read_{command.format}")(text) for text in texts]
        except ValueError as error:
            raise output.failure(
                f"exited {output.code} with no whole {command.format} report ({error})"
            ) from None

    def cases(self, job: Job[Project], reports: Sequence[Any]) -> list[TestCase]:
        return list(
            reported.cases_of(job, (each for report in reports for each in report), self._typed(job, None))
        )

    def _findings(self, job: Job[Project], paths: Sequence[str]) -> Iterator[Finding]:
        output, reports = self.call(job, paths)
        if self.command.format in TEST_FORMATS:
            found = self._failures(job, self.cases(job, reports), output)
        elif self.command.format:
            found = list(self._problems(job, [each for report in reports for each in report]))
        else:
            found = self._recognised(job, output) if output.code else []
        if found or not output.code:
            yield from found
        elif len(paths) > 1:  # it does not say which file is at fault, so ask about each half
            halves = (paths[: len(paths) // 2], paths[len(paths) // 2 :])
            found = [finding for half in halves for finding in self._findings(job, half)]
            yield from found or [self._unlocated(job, output, None)]
        else:
            yield self._unlocated(job, output, paths[0] if paths else None)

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
            path, why = reported.located(job, each.path), each.message or f"{self.tool} reports this line"
            rule, fix = each.rule or self.tool, self._advice(job, path)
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
        return self.command.fix or f"mend what it reports, until this exits 0: {self._typed(job, path)}"

    def _typed(self, job: Job[Project], path: str | None) -> str:
        import shlex

        words = (job.argument(path) if word == FILES and path else word for word in self.command.run)
        return shlex.join(word.replace(REPORT, "/dev/stdout") for word in words)


class CoverageCommand(LineMeter[Project], CommandCheck):
    """A command that runs the tests and reports which lines they ran."""

    def counts(self, job: Job[Project], path: str) -> bool:
        return bool(self._matching([path]) and code.language_of(job.tree, path)) and not code.looks_like_test(
            path
        )

    def run_tests(self, job: Job[Project]) -> bool:
        return True  # `measure` does

    def measure(self, job: Job[Project]) -> Measurement:
        output, reports = self.call(job)
        hits: dict[str, Counter[int]] = defaultdict(Counter)
        for name, by_line in (each for report in reports for each in report.items()):
            hits[name].update(by_line)
        measurement = reported.measurement_of(job, dict(hits))
        if output.code or not measurement.files:
            raise output.failure("" if output.code else "reported on no file of the repository")
        suffixes = tuple({posixpath.splitext(path)[1] for path in measurement.files})
        changed = (path for path in job.files if self.counts(job, path) and path not in measurement.files)
        left_out = [path for path in changed if self.command.paths or path.endswith(suffixes)]
        job.pass_over(left_out, f"the report of {self.tool} leaves it out; have a test load it")
        return measurement

    def executable_lines(self, job: Job[Project], path: str) -> Collection[int]:
        return ()


class CommandSuite(Runner[Project], BuiltIn[Project]):
    """The commands that name their tests, as one suite that replay can run in a trial."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._checks = [CommandCheck(each) for each in commands if each.names_tests]

    def execute(self, job: Job[Project], selected: Selection, instrument: Instrument) -> Sequence[TestCase]:
        return [case for check in self._checks for case in check.cases(job, check.call(job)[1])]


class Tool(CommandCheck):
    """A simple tool, declared with the keys of `[[commands]]`. A project asks for it by a settings file."""

    incidental = True

    def __init__(self, *, settings: tuple[str, ...], install: str, **keys: Any) -> None:
        super().__init__(Command(**keys))
        self.settings, self.install = settings, install

    def named(self, project: Project) -> str | None:
        return None

    def hinted(self, project: Project) -> str | None:
        return next(iter(project.nearest(self.settings)), None)

    def version(self, job: Job[Project]) -> str:
        return job.run(job.tool, "--version").stdout

    def adopt(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        return new

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        return old or b""

    def applies_to(self, project: Project) -> bool:
        return bool(self.hinted(project))


def check_for(command: Command) -> AnyCheck:
    return (CoverageCommand if command.format in COVERAGE_FORMATS else CommandCheck)(command)
