"""Asking a mypy that stays running. Where it has no answer, mypy is run as usual."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from narness.api import Child, Error, Output, Watch
from narness.languages.python.project import PythonJob
from narness.languages.python.tools.compile.mypy_output import BLOCKED, ERROR
from narness.languages.python.tools.compile.mypy_sources import Sources

SERVER = Path(__file__).parent / "injected/mypy_server.py"
BUILDING = "it was still reading the project"
UNCONFIRMED = "it found a new error, which mypy itself had to confirm"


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
        self.stale = False
        self.confirmed: Counter[tuple[str, str]] = Counter()  # the errors of mypy's last answer
        self.why_stopped: str | None = None  # why it is asked no more
        self.why_cold: str | None = None  # for the last question

    @classmethod
    def of(cls, job: PythonJob, sources: Sources) -> Self | None:
        settings = sources.config and (sources.config, job.tree.read(sources.config))
        return job.warm(lambda: cls(job.start(*_command(job), cwd=sources.folder)), key=settings)

    def ask(self, question: Question, *, may_wait: bool) -> Output | None:
        """A build takes as long as mypy with no cache, so only the first is awaited, if `may_wait`."""
        reply = self._ask(question, may_wait=may_wait)
        if "messages" not in reply:
            self.why_cold = self.why_stopped or BUILDING
            return None
        text = _text(reply["messages"])
        if reply.get("doubtful") and _errors(text) - self.confirmed:
            self.why_cold = UNCONFIRMED
            return None
        self.why_cold = None
        code = BLOCKED if reply["state"] == "blocked" else 0
        return Output("mypy", code, text.encode(errors="surrogateescape"), "")

    def note_cold_answer(self, question: Question, answer: Output) -> None:
        """Take note of mypy's own answer, and build in the background if the next question needs that."""
        self.confirmed = _errors(answer.stdout)
        if self.stale and not self.building and not self.why_stopped:
            self._send(question, build=True)

    def _ask(self, question: Question, *, may_wait: bool) -> dict[str, Any]:
        if self.building and (may_wait or self.server.has_spoken):
            self._receive()
        if self.building or self.why_stopped:
            return {}
        self._send(question, build=False)
        reply = self._receive()
        if reply["state"] == "stale" and may_wait and not self.files:
            self._send(question, build=True)
            reply = self._receive()
        return reply

    def _send(self, question: Question, *, build: bool) -> None:
        request = {**asdict(question), "build": build, "suspects": sorted(self.watch.changes(self.files))}
        self.server.write(f"{json.dumps(request)}\n".encode())
        self.building = build

    def _receive(self) -> dict[str, Any]:
        reply: dict[str, Any] = json.loads(self.server.read_line())
        self.building = False
        self.stale = reply["state"] == "stale"
        if "built" in reply:
            self.confirmed = _errors(_text(reply["built"]))
        self.why_stopped = self.why_stopped or reply.get("why")
        self.files = reply.get("files", self.files)
        return reply


def refusal(job: PythonJob, sources: Sources, arguments: Sequence[str]) -> str | None:
    """Why no daemon would be kept, as far as that can be told without a build."""
    request = json.dumps({"arguments": arguments, "build": False}).encode()
    try:
        reply: dict[str, str] = job.run(*_command(job), stdin=request, cwd=sources.folder).json()
    except Error as error:
        return str(error)
    return reply.get("why")


def _text(messages: Sequence[str]) -> str:
    return "".join(f"{message}\n" for message in messages)


def _errors(text: str) -> Counter[tuple[str, str]]:
    """Without their lines, which most edits move."""
    return Counter((match["path"], match["why"]) for match in ERROR.finditer(text))


def _command(job: PythonJob) -> list[str | Path]:
    """The server, under the Python that runs mypy's console script."""
    with job.tool.open("rb") as file:
        line = file.readline(1000).decode(errors="replace").strip()
    python = Path(line.removeprefix("#!"))
    if not (line.startswith("#!/") and python.name.startswith("python") and python.exists()):
        raise Error(f"{job.tool} is a wrapper, which may do more than run mypy")
    return [python, "-B", SERVER]
