"""Asking a mypy that stays running. Where it has no answer, mypy is run as usual."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from narness.api import Child, Output, Watch
from narness.languages.python.tools.compile.checker import PythonJob
from narness.languages.python.tools.compile.mypy_output import BLOCKED
from narness.languages.python.tools.compile.mypy_sources import Sources

SERVER = Path(__file__).parent / "injected/mypy_server.py"


@dataclass(frozen=True)
class Question:
    arguments: Sequence[str]
    shadows: dict[str, str]  # for a file, the one to read in its place
    wanted: Sequence[str] | None  # the absolute paths whose messages matter


class Daemon:
    def __init__(self, server: Child) -> None:
        self.server = server
        self.watch = Watch()
        self.files: list[str] = []  # all that the server has read
        self.building = False
        self.retired = False

    @classmethod
    def of(cls, job: PythonJob, sources: Sources) -> Self | None:
        if not (python := _interpreter(job.tool)):
            return None
        settings = sources.config and (sources.config, job.tree.read(sources.config))
        return job.warm(lambda: cls(job.start(python, SERVER, cwd=sources.folder)), key=settings)

    def ask(self, question: Question, *, patient: bool) -> Output | None:
        """A build takes as long as mypy with no cache. Only a `patient` caller waits, for the first."""
        if self.building and (patient or self.server.has_spoken):
            self._hear()
        if self.building or self.retired:
            return None
        self._say(question, build=False)
        reply = self._hear()
        if reply["state"] == "stale" and patient and not self.files:
            self._say(question, build=True)
            reply = self._hear()
        if "messages" not in reply:
            return None
        text = "".join(f"{message}\n" for message in reply["messages"])
        code = BLOCKED if reply["state"] == "blocked" else 0
        return Output("mypy", code, text.encode(errors="surrogateescape"), "")

    def prepare(self, question: Question) -> None:
        """Have it build in the background, to answer the next question."""
        if not self.building and not self.retired:
            self._say(question, build=True)

    def _say(self, question: Question, *, build: bool) -> None:
        request = {**asdict(question), "build": build, "suspects": sorted(self.watch.changes(self.files))}
        self.server.write(f"{json.dumps(request)}\n".encode())
        self.building = build

    def _hear(self) -> dict[str, Any]:
        reply: dict[str, Any] = json.loads(self.server.read_line())
        self.building = False
        self.retired |= reply["state"] == "unsupported"
        self.files = reply.get("files", self.files)
        return reply


def _interpreter(script: Path) -> Path | None:
    """The Python that runs a console script. None for a wrapper, which might do anything."""
    with script.open("rb") as file:
        line = file.readline(1000).decode(errors="replace").strip()
    python = Path(line.removeprefix("#!"))
    return python if line.startswith("#!/") and python.name.startswith("python") and python.exists() else None
