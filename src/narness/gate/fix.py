"""Formatting files: the only part of the gate that writes to them."""

import codecs
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.plan import Step
from narness.model.check import Formatter
from narness.system import diff, files
from narness.system.errors import Error


class Fixes:
    """One run's formatting. Formatters that share a file take turns, each on what the last one made."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._lock = threading.Lock()
        self._originals: dict[str, bytes] = {}
        self._saved: dict[str, bytes] = {}
        self._steps: dict[str, list[Step]] = {}  # by path, those that have changed it

    def apply(self, step: Step) -> Iterator[str]:
        """Format what is in scope, and yield what changed. The check that follows reports any trouble."""
        for path in _candidates(self._jobs, step):
            with suppress(Exception):
                if self._format(step, path):
                    yield path

    def _format(self, step: Step, path: str) -> bool:
        """Say whether this is the run's first change to the file."""
        context = self._jobs.context
        with self._lock:
            original = self._originals.setdefault(path, context.tree.read(path))
        formatted = _formatted(step, path, original)
        if formatted == original or (context.request.agent and not _was_formatted(context, step, path)):
            return False
        with self._lock:
            # Whichever comes first, the language's own formatter has the last word, as black has over isort.
            steps = sorted(
                [*self._steps.get(path, ()), step], key=lambda s: (not s.check.additional, s.check.tool)
            )
            if len(steps) > 1:
                formatted = reduce(lambda content, each: _formatted(each, path, content), steps, original)
            if not save(context, path, self._saved.get(path, original), formatted):
                return False
            self._steps[path], self._saved[path] = steps, formatted
            return len(steps) == 1


def _candidates(jobs: Jobs, step: Step) -> list[str]:
    """The tool's own check knows which files its settings leave alone."""
    try:
        answer = jobs.answered[step.job] = jobs.ask(step.check, step.job)
    except Exception:
        return []
    return sorted({finding.path for finding in answer.findings}.intersection(jobs.context.files))


def _formatted(step: Step, path: str, content: bytes) -> bytes:
    """With the byte-order mark and the line ends that the file had."""
    assert isinstance(step.check, Formatter)
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    step.job.supervisor.start()
    plain = step.check.reformat(step.job, path, content.removeprefix(mark).replace(b"\r\n", b"\n"))
    if content.strip() and not plain.strip():
        raise Error(f"{step.check.tool} gave nothing back for {path}")
    is_crlf = 2 * content.count(b"\r\n") > content.count(b"\n")
    return mark + plain.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n" if is_crlf else b"\n")


def _was_formatted(context: Context, step: Step, path: str) -> bool:
    """Formatting a file that never was would bury the agent's edit in noise."""
    edit = (context.change or {}).get(path)
    for before in (context.request.originals.get(context.work.root / path), edit.before if edit else None):
        if before is not None:
            with suppress(Error):  # a version that does not parse says nothing
                text = files.decode(before.encode(errors="replace")).rstrip("\n")
                return (
                    not text
                    or files.decode(_formatted(step, path, f"{text}\n".encode())).rstrip("\n") == text
                )
    return False


def save(context: Context, path: str, content: bytes, formatted: bytes) -> bool:
    """Carry the step from `content` to `formatted` over to the person's file, which may hold other work."""
    file = context.work.root / path
    staged = context.request.scope.subject == "index"
    if context.request.scope.commit:
        return False
    if staged and context.request.restage:
        _restage(context, path, formatted)
    if file.is_file() and not file.is_symlink():
        current = files.read_bytes(file)
        merged = formatted if current == content else diff.merged(current, content, formatted)
        if merged is not None and files.read_bytes(file) == current:
            with files.writing(path):
                files.rewrite(file, merged)
            return True
    return staged and context.request.restage


def _restage(context: Context, path: str, formatted: bytes) -> None:
    repository = replace(context.repository, private_objects=None)
    mode = repository.ask("ls-files", "--stage", "--", path).split()[0]
    entry = {path: repository.store(formatted, path, mode)}
    repository.stage(entry)
    # Under `commit PATH` git keeps a second index, which becomes the real one after the commit.
    pending = repository.git_dir / "index.lock"
    if repository.index.name.startswith("next-index") and pending.exists():
        replace(repository, index=pending).stage(entry)
