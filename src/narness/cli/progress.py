"""What is shown while the gate runs: live on a terminal, plain lines elsewhere."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from narness.gate.plan import Step
from narness.gate.report import Result
from narness.gate.runner import Watcher
from narness.reports import text, wording
from narness.system.display import printable


def colourful() -> bool:
    return _on_terminal() and not os.environ.get("NO_COLOR")


@contextmanager
def progress(*, quiet: bool) -> Iterator[Watcher]:
    """`quiet` is for a run that ends too soon for plain lines to be of use."""
    if not _on_terminal():
        yield lambda step, result: None if quiet or result is None else _print(step, result)
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    tasks: dict[Step, TaskID] = {}
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as live:

        def watch(step: Step, result: Result | str | None) -> None:
            if result is None:
                for stale in [each for each in tasks if each.job.services is not step.job.services]:
                    live.remove_task(tasks.pop(stale))  # --fix changed a file, and the run began again
                tasks[step] = live.add_task(printable(wording.label(step.result("passed"))), total=None)
            else:
                if isinstance(result, Result):
                    live.remove_task(tasks.pop(step))
                live.console.out(_line(step, result), style="dim", highlight=False)

        yield watch


def _on_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _print(step: Step, news: Result | str) -> None:
    print(_line(step, news), file=sys.stderr, flush=True)


def _line(step: Step, news: Result | str) -> str:
    if isinstance(news, Result):
        return text.status_line(news)
    return printable(f"{wording.label(step.result('passed'))}: {news}")
