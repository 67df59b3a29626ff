"""`[[commands]]`: any script as a check."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from narness.gate import config
from narness.model.check import Check
from narness.model.config import Command
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.system import globs, process
from narness.system.display import COLOUR_CODE, count
from narness.system.errors import Skip
from narness.system.process import Output

FILES = "{files}"
LOCATED = re.compile(r"^(.+?):(\d+):(?:(\d+):)?[ \t]*(.*)$", re.MULTILINE)
DURATION = re.compile(r"\d+(\.\d+)? ?(ms|s|seconds)\b")
EXIT_CODES = range(126)  # above these, the script could not be started or was killed


class CommandCheck(Check[Project]):
    additional = True
    lifetime = 0  # a script may read anything

    def __init__(self, command: Command) -> None:
        self.command = command
        self.checkpoint = command.checkpoint
        self.tool = command.id
        self.program = command.run[0]
        self.settings = (posixpath.basename(self.program),) if "/" in self.program else ()

    def named(self, project: Project) -> str:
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

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        if FILES in self.command.run:
            for batch in process.batches(self._matching(job.files)):
                yield from self._findings(job, batch)
        else:
            yield from self._findings(job, [])

    def _matching(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if not self.command.paths or globs.matches(self.command.paths, path)]

    def _findings(self, job: Job[Project], paths: Sequence[str]) -> Iterator[Finding]:
        given = [job.argument(path) for path in paths]
        args = [each for word in self.command.run for each in (given if word == FILES else [word])]
        output = job.run(*args, ok=EXIT_CODES, merge=True)
        if not output.code:
            return
        if located := list(self._located(job, output)):
            yield from located
        elif len(paths) > 1:  # it does not say which file is at fault, so ask about each half
            halves = (paths[: len(paths) // 2], paths[len(paths) // 2 :])
            found = [finding for half in halves for finding in self._findings(job, half)]
            yield from found or [self._unlocated(job, output, None)]
        else:
            yield self._unlocated(job, output, paths[0] if paths else None)

    def _located(self, job: Job[Project], output: Output) -> Iterator[Finding]:
        for reported, line, column, message in LOCATED.findall(COLOUR_CODE.sub("", output.stdout)):
            if len(reported) < 255 and "\0" not in reported and job.tree.exists(path := job.path(reported)):
                why = message.strip() or f"{self.tool} reports this line"
                yield Finding(path, int(line), self.tool, why, self._advice(job, path), int(column or 1))

    def _unlocated(self, job: Job[Project], output: Output, path: str | None) -> Finding:
        said = DURATION.sub("", output.stdout.replace(str(job.tree.root), ""))
        return Finding(
            path or config.file_name(job.tree),
            1,
            self.tool,
            why=str(output.failure()),
            fix=self._advice(job, path),
            end_line=job.tree.text(path).count("\n") + 1 if path else None,
            identity=f"{output.code} {said}",
        )

    def _advice(self, job: Job[Project], path: str | None) -> str:
        import shlex

        words = [job.argument(path) if word == FILES and path else word for word in self.command.run]
        return self.command.fix or f"mend what it reports, until this exits 0: {shlex.join(words)}"
