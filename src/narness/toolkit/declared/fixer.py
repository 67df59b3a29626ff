"""A declared tool that rewrites files. Checking with it writes to none of the project's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from narness.formats import lines
from narness.model.finding import MEND_SYNTAX, SYNTAX, Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.system import files, process
from narness.system.display import COLOUR_CODE
from narness.system.process import Output
from narness.toolkit.commands import FILES, CommandCheck
from narness.toolkit.declared.folders import fill
from narness.toolkit.formatter import FileFormatter


class Fixer(CommandCheck, FileFormatter[Project]):
    def run(self, job: Job[Project]) -> Iterator[Finding]:
        return FileFormatter.run(self, job)

    def differences(self, job: Job[Project]) -> Iterable[tuple[str, int] | Finding]:
        paths = self.taken(job, job.files)
        return self._from_stdin(job, paths) if self.command.rewrites == "stdin" else self._on_copy(job, paths)

    def reformat(self, job: Job[Project], path: str, content: bytes) -> bytes:
        if self.command.rewrites == "stdin":
            output = self._pipe(job, path, content)
            if output.code:
                raise output.failure()
            return output.raw
        with job.copy() as tree:
            fill(tree.root, {path: content})
            self.call(job, [path], tree.root / job.project.root)
            return files.read_bytes(tree.root / path)

    def _pipe(self, job: Job[Project], path: str, content: bytes) -> Output:
        return self.start(job, self.command.run, [path], job.project.folder, stdin=content)

    def _from_stdin(self, job: Job[Project], paths: Sequence[str]) -> Iterator[tuple[str, int] | Finding]:
        for path in self._listed(job, paths) if self.command.lists else paths:
            content = job.tree.read(path)
            output = self._pipe(job, path, content)
            if output.code:
                yield self._refusal(path, output)
            elif content.strip() and not output.raw.strip():
                raise output.failure(f"gave nothing back for {path}")
            elif output.raw != content:
                yield path, _first_difference(content, output.raw)

    def _listed(self, job: Job[Project], paths: Sequence[str]) -> Iterator[str]:
        """One start of the program clears most files, those that its settings exclude among them."""
        for batch in process.batches(paths):
            output = self.start(
                job, (self.program, *self.command.lists), batch, job.project.folder, merge=True
            )
            named = [path for path in batch if job.argument(path).removeprefix("./") in output.stdout]
            if output.code and not named:
                raise output.failure()
            yield from named if output.code else ()

    def _refusal(self, path: str, output: Output) -> Finding:
        said = COLOUR_CODE.sub("", output.stderr)
        problems = lines.read_matches(self.command.regex, said) if self.command.regex else []
        if not problems:
            raise output.failure()
        first = problems[0]
        return Finding(
            path,
            first.line,
            SYNTAX,
            first.message or f"{self.tool} cannot parse this",
            MEND_SYNTAX,
            first.column,
        )

    def _on_copy(self, job: Job[Project], paths: Sequence[str]) -> list[tuple[str, int] | Finding]:
        found: list[tuple[str, int] | Finding] = []
        contents = {path: job.tree.read(path) for path in paths}
        with job.copy() as tree:
            folder = tree.root / job.project.root
            fill(tree.root, contents)
            for batch in process.batches(paths) if FILES in self.command.run else [list(paths)]:
                output, reports = self.call(job, batch, folder)
                now = {path: files.read_bytes(tree.root / path) for path in batch}
                fixed = {path for path in batch if now[path] != contents[path]}
                found += [(path, _first_difference(contents[path], now[path])) for path in sorted(fixed)]
                # Many fixers fail because they fixed something. A second run shows what they could not.
                if (output.code or any(reports)) and (rest := [path for path in batch if path not in fixed]):
                    found += (each for each in self.findings(job, rest, folder) if each.path not in fixed)
        return found


def _first_difference(old: bytes, new: bytes) -> int:
    before = old.splitlines()
    pairs = enumerate(zip_longest(before, new.splitlines()), 1)
    return max(min(next((number for number, (a, b) in pairs if a != b), len(before)), len(before)), 1)
