"""The checkers that a project's own workflows and tasks run, and narness does not."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from narness.gate.planned import PlannedRun
from narness.gate.report import Result, Unchecked
from narness.model.project import Project, join
from narness.toolkit.invocations import invocations


def find(planned: PlannedRun, results: Sequence[Result]) -> Iterator[Unchecked]:
    context = planned.context
    covered = {posixpath.basename(word) for command in context.config.commands for word in command.run}
    covered |= {result.tool for result in results if result.tool}
    covered |= {step.check.tool for step in planned.elsewhere if not isinstance(step, Result)}
    known = {check.tool for check in planned.outline.checks}
    for share in planned.outline.shares:
        project = share.project
        for checkpoint, names in (
            project.other_checkers.items() if any(map(project.speaks, share.files)) else ()
        ):
            if (
                checkpoint in planned.outline.forms
                and context.config.checkpoints[checkpoint].enabled is not False
            ):
                for name, source in _run_by(project, names).items():
                    if name not in covered:
                        advice = (
                            "install it, or " * (name in known) + "add a `[[commands]]` entry that runs it"
                        )
                        yield Unchecked(
                            source, checkpoint, f"it runs {name}, which narness does not; {advice}"
                        )


def _run_by(project: Project, names: str) -> dict[str, str]:
    """Each with the first file that runs it."""
    general = (
        (each.source, each.words)
        for each in invocations(project, names)
        if project.owns(join(each.folder, "_"))
    )
    found: dict[str, str] = {}
    for source, words in (*project.own_tasks(names), *general):
        program = posixpath.basename(words[2] if words[1:2] == ("-m",) and words[2:] else words[0])
        if re.fullmatch(names, program):
            found.setdefault(program, source)
    return found
