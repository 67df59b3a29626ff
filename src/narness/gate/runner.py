"""Running a plan's steps side by side."""

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from narness.gate.plan import Step
from narness.gate.report import Result
from narness.model.finding import SYNTAX
from narness.model.project import Project
from narness.system.process import GRACE_SECONDS, Leash

Watcher = Callable[[Step, Result | None], None]
"""Told when a step starts, with None, and when it ends."""

WIDTH = max(6, os.cpu_count() or 1)
PATIENCE_SECONDS = 3 * GRACE_SECONDS


def run(
    steps: Sequence[Step], judge: Callable[[Step], Result], leash: Leash, watch: Watcher
) -> dict[Step, Result]:
    waiting = deque(sorted(steps, key=lambda step: step.check.needs_build))
    running: set[Step] = set()
    finished: queue.SimpleQueue[tuple[Step, Result]] = queue.SimpleQueue()
    results: dict[Step, Result] = {}
    broken: dict[Project, str] = {}
    try:
        while waiting or running:
            while waiting and len(running) < WIDTH:
                running.add(step := waiting.popleft())
                watch(step, None)
                # A daemon, so that a plugin that hangs cannot keep narness from exiting.
                threading.Thread(
                    target=lambda s: finished.put((s, judge(s))), args=[step], daemon=True
                ).start()
            step, result = _next(finished, running)
            running.remove(step)
            if not step.check.needs_build and (cause := _breakage(result)):
                broken[step.job.project] = min(cause, broken.get(step.job.project, cause))
                for other in steps:
                    if other.check.needs_build and other.job.project is step.job.project:
                        other.job.leash.cancel()
            results[step] = result
            watch(step, _unless_pointless(step, result, broken))
    finally:
        _stop(leash)
    # Whether a step beat the breakage to the finish is chance, and chance must not show in the report.
    return {step: _unless_pointless(step, result, broken) for step, result in results.items()}


def _next(finished: queue.SimpleQueue[tuple[Step, Result]], running: set[Step]) -> tuple[Step, Result]:
    while True:
        try:
            step, result = finished.get(timeout=0.25)
        except queue.Empty:
            for step in running:
                leash = step.job.leash
                if time.monotonic() > leash.deadline + PATIENCE_SECONDS:
                    return step, step.result("error", reason=f"{step.check.tool} {leash.objection()}")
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


def _stop(leash: Leash) -> None:
    """Each thread ends its own tool's process group. Wait for that."""
    leash.cancel()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while leash.running and time.monotonic() < deadline:
        time.sleep(0.01)
