"""Running a plan's steps side by side."""

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from narness.gate.plan import Step
from narness.gate.registry import describe
from narness.gate.report import Result
from narness.model.finding import SYNTAX
from narness.model.project import Project
from narness.system.process import GRACE_SECONDS, Supervisor

Watcher = Callable[[Step, Result | str | None], None]
"""Told when a step starts, with None; when its tool waits for a lock, in words; and when it ends."""

WIDTH = max(6, os.cpu_count() or 1)
PATIENCE_SECONDS = 3 * GRACE_SECONDS
LONG_WAIT_SECONDS = 1


def run(
    steps: Sequence[Step], judge: Callable[[Step], Result], supervisor: Supervisor, watch: Watcher
) -> dict[Step, Result]:
    waiting = deque(sorted(steps, key=lambda step: step.check.needs_build))
    running: set[Step] = set()
    finished: queue.SimpleQueue[tuple[Step, Result]] = queue.SimpleQueue()
    results: dict[Step, Result] = {}
    broken: dict[Project, str] = {}
    told: set[tuple[Step, str]] = set()

    def work(step: Step) -> None:
        try:
            result = judge(step)
        except BaseException as error:  # a thread that ended in silence would be awaited for ever
            result = step.result("error", reason=describe(error))
        finished.put((step, result))

    def tell_of_waits() -> None:
        for wait in {(step, lock) for step in running for lock in long_waits(step)} - told:
            told.add(wait)
            watch(*wait)

    try:
        while waiting or running:
            while waiting and len(running) < WIDTH:
                running.add(step := waiting.popleft())
                watch(step, None)
                # A daemon, so that a plugin that hangs cannot keep narness from exiting.
                threading.Thread(target=work, args=[step], daemon=True).start()
            step, result = _next(finished, running, tell_of_waits)
            running.remove(step)
            if not step.check.needs_build and (cause := _breakage(result)):
                broken[step.job.project] = min(cause, broken.get(step.job.project, cause))
                for other in steps:
                    if other.check.needs_build and other.job.project is step.job.project:
                        other.job.supervisor.cancel()
            results[step] = result
            watch(step, _unless_pointless(step, result, broken))
    finally:
        _stop(steps, supervisor)
    # Whether a step beat the breakage to the finish is chance, and chance must not show in the report.
    return {step: _unless_pointless(step, result, broken) for step, result in results.items()}


def long_waits(step: Step) -> list[str]:
    """What a step's tools have long said of a lock, as in "waiting for file lock on build directory"."""
    return [lock for lock, seconds in dict(step.job.supervisor.waits).items() if seconds >= LONG_WAIT_SECONDS]


def _next(
    finished: queue.SimpleQueue[tuple[Step, Result]], running: set[Step], meanwhile: Callable[[], None]
) -> tuple[Step, Result]:
    while True:
        try:
            step, result = finished.get(timeout=0.25)
        except queue.Empty:
            meanwhile()
            for step in running:
                supervisor = step.job.supervisor
                if time.monotonic() > supervisor.deadline + PATIENCE_SECONDS:
                    return step, step.result("error", reason=f"{step.check.tool} {supervisor.objection()}")
        else:
            if step in running:
                return step, result


def _breakage(result: Result) -> str | None:
    for finding in result.findings:
        if finding.severity == "error" and (finding.fatal or finding.rule == SYNTAX):
            return f"{finding.path} does not {'parse' if finding.rule == SYNTAX else 'build'}"
    return None


def _unless_pointless(step: Step, result: Result, broken: dict[Project, str]) -> Result:
    cause = broken.get(step.job.project) if step.check.needs_build else None
    return step.result("skipped", reason=f"pointless while {cause}") if cause else result


def _stop(steps: Sequence[Step], supervisor: Supervisor) -> None:
    """Each thread ends its own tool's process group. Wait for that."""
    for step in steps:
        (step.job.supervisor.parent or step.job.supervisor).cancel()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while supervisor.running and time.monotonic() < deadline:
        time.sleep(0.01)
