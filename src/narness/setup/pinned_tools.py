"""The tools whose versions a project pins, where its package manager does not install them."""

from collections.abc import Iterator, Sequence

from narness.api import PythonProject
from narness.gate.plan import Step
from narness.setup.changes import Fetch


def fetches(steps: Sequence[Step]) -> list[Fetch]:
    wanted = dict.fromkeys(filter(None, (project.download_for(tool) for project, tool in _tools(steps))))
    return [Fetch(each.folder, each.requirements, each.source, each.receipt) for each in wanted]


def any_from_hooks(steps: Sequence[Step]) -> bool:
    pins = (project.copy_of(tool).pin for project, tool in _tools(steps))
    return any(pin and pin.hook for pin in pins)


def _tools(steps: Sequence[Step]) -> Iterator[tuple[PythonProject, str]]:
    for step in steps:
        if isinstance(step.job.project, PythonProject):
            yield step.job.project, step.check.tool
