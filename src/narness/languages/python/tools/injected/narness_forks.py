"""Trying each mutant in a fork of a process that has collected the tests. The tree is a copy.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

import narness_results
from narness_swap import Swapper

REQUEST = json.loads(Path(os.environ["NARNESS_MUTANTS"]).read_text())
PATIENCE, SLACK = 3, 1  # a test hangs after this many times its own seconds, and these more
GRACE_SECONDS = 1  # for the fixtures of a test that hangs to clean up

# Runs tests in order, and for each gives the message of its failure, or None.
Run = Callable[[Sequence[Any]], Iterator[Optional[str]]]  # noqa: UP045


class OutOfTime(Exception):
    pass


class Forks:
    def __init__(self, tests: dict[int, Any], run: Run) -> None:
        self.tests = tests
        self.run = run
        self.sources = {each["file"]: Path(each["file"]).read_bytes() for each in REQUEST["mutants"]}
        self.swapper = Swapper(self.sources)
        self.seconds: dict[int, float] = {}  # of the tests that were seen to pass without a mutant
        self.killers: list[int] = []
        self.stamp = int(time.time())

    def try_all(self) -> None:
        # A subprocess reads the mutant from its file, and must leave no bytecode of it behind.
        sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
        gc.freeze()
        with suppress(OutOfTime), open(REQUEST["fates"], "a", buffering=1) as fates:
            for mutant in REQUEST["mutants"]:
                print(json.dumps(self.fate(mutant)), file=fates)

    def fate(self, mutant: Any) -> tuple[str, int | None, str]:
        """A test counts against a mutant only once it has been seen to pass, in time, without it."""
        try:
            wanted = self.swapper.changes(mutant["file"], mutant["text"], mutant["line"])
        except SyntaxError:
            return "void", None, ""
        # A live closure cannot take code with other variables, as when a method loses its only `super()`.
        changes = [(each, code) for each, code in wanted if each.__code__.co_freevars == code.co_freevars]
        passed: dict[int, bool] = {}  # with whether a result had changed. A second fork need not run them.
        while order := sorted(
            (each for each in mutant["tests"] if each in self.tests and each not in passed),
            key=lambda each: each not in self.killers,
        ):
            self.write(mutant["file"], mutant["text"].encode())
            try:
                results = self.in_fork(
                    order, changes, lambda test: PATIENCE * self.seconds.get(test, 0) + SLACK
                )
            finally:
                self.write(mutant["file"], self.sources[mutant["file"]])
            passed.update((order[at], each[2]) for at, each in enumerate(results) if each[0] is None)
            if (failure := results[-1][0]) is None:
                break
            test = order[len(results) - 1]
            is_checked = test in self.seconds
            if not is_checked:
                problem, seconds, _ = self.in_fork([test], [], lambda _: float("inf"))[0]
                if problem is not None:
                    del self.tests[test]
                    continue
                self.seconds[test] = seconds
            if failure or is_checked or PATIENCE * self.seconds[test] < SLACK:
                self.killers.append(test)
                return "caught", test if failure else None, failure
        was_tried = any(passed.values()) if mutant["changes_result"] else passed
        return "survived" if was_tried and changes == wanted else "void", None, ""

    def write(self, file: str, content: bytes) -> None:
        """With a time of its own, by which Python tells that its bytecode is stale."""
        Path(file).write_bytes(content)
        self.stamp -= 1
        os.utime(file, (self.stamp, self.stamp))

    def in_fork(self, order: list[int], changes: Any, limit: Callable[[int], float]) -> list[Any]:
        """For each test up to the first that fails: its failure, its seconds, and whether a result changed.

        The failure is empty for a test that hangs or ends the process.
        """
        if time.time() >= REQUEST["until"]:
            raise OutOfTime
        reading, writing = os.pipe()
        if not (child := os.fork()):
            self.as_child(order, changes, writing)
        os.close(writing)
        results: list[Any] = []
        with open(reading, "rb", buffering=0) as pipe:
            try:
                for test in order:
                    left = REQUEST["until"] - time.time()
                    is_ready = select.select([pipe], [], [], max(0, min(left, limit(test))))[0]
                    if not is_ready:
                        os.kill(child, signal.SIGINT)
                        if left <= limit(test):
                            raise OutOfTime
                    results.append(json.loads((is_ready and pipe.readline()) or '["", 0, false]'))
                    if results[-1][0] is not None:
                        break
                return results
            finally:
                select.select([pipe], [], [], GRACE_SECONDS)
                with suppress(OSError):
                    os.killpg(child, signal.SIGKILL)
                os.waitpid(child, 0)

    def as_child(self, order: list[int], changes: Any, pipe: int) -> None:
        write, clock, end = os.write, time.monotonic, os._exit  # a test may replace these
        try:
            os.setpgid(0, 0)
            for function, code in changes:
                function.__code__ = code
            started = clock()
            for failure in self.run([self.tests[each] for each in order]):
                result = [failure and failure[:500], clock() - started, bool(narness_results.changed)]
                write(pipe, f"{json.dumps(result)}\n".encode())
                started = clock()
        finally:
            end(0)
