"""Answers kept from earlier runs. Whatever goes wrong here costs time, never a verdict."""

import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import asdict

import narness
from narness.gate.asking import Answer
from narness.gate.context import Context
from narness.gate.inputs import Inputs
from narness.gate.plan import Step
from narness.gate.writes import WriteDetector
from narness.system import debug, files
from narness.system.limits import MB

MOST_ENTRIES = 500
MOST_BYTES = 64 * MB


class Cache:
    def __init__(self, context: Context, inputs: Inputs) -> None:
        self.context = context
        self.folder = context.store / "results"
        self._pending: dict[str, Answer] = {}
        self._names: dict[str, str] = {}  # by key
        self._inputs = inputs

    def key(self, step: Step, *version: object) -> str | None:
        """For a step's check on some version of the tree. None if its answers may not be kept."""
        check, job, context = step.check, step.job, self.context
        name = f"{job.name} in {job.project.root}"
        if not (context.request.cache and check.lifetime):
            cause = "it may read anything" if context.request.cache else "--no-cache"
            debug.say(f"cache: not used for {name}: {cause}")
            return None
        if (inputs := self._inputs.of(check, job)) is None:
            debug.say(f"cache: not used for {name}: it has too many inputs to go through")
            return None
        code = [getattr(sys.modules[kind.__module__], "__file__", "") for kind in type(check).__mro__]
        key = files.digest(
            version,
            (narness.__version__, type(check).__qualname__, [files.stamp(file) for file in code]),
            (job.name, job.project.root, job.form, job.tier, job.mid_edit, context.config),
            (job.program, job.program and files.stamp(job.program), context.snapshots.sparse, inputs),
        )
        self._names[key] = name
        return key

    def get(self, key: str | None, lifetime: float) -> Answer | None:
        if key is None:
            return None
        with suppress(OSError, ValueError, TypeError, LookupError):
            checksum, body = (self.folder / key).read_text().split("\n", 1)
            made, data = json.loads(body)
            answer = Answer.from_data(data)
            is_sound = checksum == files.digest(key, body) and 0 <= time.time() - made < lifetime
            if is_sound and all(list(files.stamp(file)) == stamp for file, stamp in answer.reads.items()):
                os.utime(self.folder / key)
                debug.say(f"cache: hit for {self._names[key]}")
                return answer
        debug.say(f"cache: miss for {self._names[key]}")
        return None

    def put(self, key: str | None, answer: Answer) -> None:
        if key:
            self._write(key, answer)

    def offer(self, key: str | None, answer: Answer) -> None:
        """An answer about the work tree is kept only if nobody wrote to that during the run."""
        if key:
            self._pending[key] = answer

    def close(self, writes: WriteDetector) -> None:
        if self._pending and writes.files_are_unchanged:
            for key, answer in self._pending.items():
                self._write(key, answer)

    def _write(self, key: str, answer: Answer) -> None:
        debug.say(f"cache: keeping the answer of {self._names[key]}")
        body = json.dumps([time.time(), asdict(answer)])
        with suppress(OSError):
            files.write(self.folder / key, f"{files.digest(key, body)}\n{body}".encode())
            files.keep_newest(self.folder.iterdir(), MOST_ENTRIES, size=MOST_BYTES)
