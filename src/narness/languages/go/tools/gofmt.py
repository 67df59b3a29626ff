import re
from collections.abc import Iterator
from pathlib import Path

from narness.api import SYNTAX, FileFormatter, Finding, Job, Skip, count, decode, first_difference
from narness.languages.go.checks import GoCheck
from narness.languages.go.project import GoProject

PARSE_ERROR = re.compile(r"^(.+?\.go):(\d+):(\d+): (.*)", re.M)


class Gofmt(FileFormatter[GoProject]):
    language = "go"
    tool = "gofmt"
    hooks: tuple[str, ...] = ("gofmt", "go-fmt")
    install = GoCheck.install
    default = True

    def version(self, job: Job[GoProject]) -> str:
        return job.run("go", "version").stdout  # gofmt comes with it, and has no such flag

    def plan(self, job: Job[GoProject]) -> str:
        if not (paths := formattable(job)):
            raise Skip("no go file in scope")
        return count(len(paths), "file")

    def differences(self, job: Job[GoProject]) -> Iterator[tuple[str, int] | Finding]:
        for output in job.run_on(formattable(job), self._gofmt(job), "-l", ok=(0, 2)):
            first = {error[0]: error for error in reversed(PARSE_ERROR.findall(output.stderr))}
            if output.code and not first:
                raise output.failure()
            for file, line, column, why in first.values():
                fix = "complete or remove the construct that ends here"
                yield Finding(job.path(file), int(line), SYNTAX, why, fix, column=int(column))
            for path in map(job.path, output.stdout.splitlines()):
                after = decode(job.run(self._gofmt(job), stdin=job.tree.read(path)).raw)
                yield path, first_difference(job.tree.text(path), after)

    def _gofmt(self, job: Job[GoProject]) -> Path | str:
        return job.project.find_tool("gofmt") or "gofmt"

    def reformat(self, job: Job[GoProject], path: str, content: bytes) -> bytes:
        return content if job.project.is_hidden(path) else job.run(self._gofmt(job), stdin=content).raw


def formattable(job: Job[GoProject]) -> list[str]:
    """As for `go fmt ./...`: testdata is often broken on purpose, and vendor is other people's."""
    return [path for path in job.sources if not job.project.is_hidden(path)]
