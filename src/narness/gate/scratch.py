"""The folders that jobs get for their tools' files."""

import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from narness.gate.context import Context
from narness.model.job import Job
from narness.model.project import Project
from narness.system import files

SCRATCH_COPIES = 4


class ScratchFolders:
    def __init__(self, context: Context, slot: str, held: ExitStack) -> None:
        self.context = context
        self.slot = slot
        self._held = held
        self._lock = threading.Lock()
        self._scratch: dict[str, Path] = {}

    def folder(self, job: Job[Project], *, lasting: bool) -> Path:
        if not lasting:
            return Path(tempfile.mkdtemp(dir=self.context.temp))
        name = files.digest(self.slot, job.project.root, job.name)
        with self._lock:
            if name not in self._scratch:
                self._scratch[name] = self._claim(name) or self.folder(job, lasting=False)
        return self._scratch[name]

    def _claim(self, name: str) -> Path | None:
        """Concurrent runs get a copy each, so that none waits for another or spoils its cache."""
        for copy in range(SCRATCH_COPIES):
            folder = self.context.store / "scratch" / f"{name}-{copy}"
            with suppress(OSError):
                self._held.enter_context(files.locked(folder.with_suffix(".lock"), wait=False))
                folder.mkdir(exist_ok=True)
                return folder
        return None
