"""The checkers that a project runs or has settings for, and that are no part of this run."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from narness.gate import tools
from narness.gate.planned import PlannedRun
from narness.gate.report import Result, Unchecked
from narness.model.check import AnyCheck
from narness.model.project import Project, join
from narness.toolkit.invocations import invocations


def find(planned: PlannedRun, results: Sequence[Result]) -> Iterator[Unchecked]:
    config, outline = planned.context.config, planned.outline
    covered = {posixpath.basename(word) for command in config.commands for word in command.run}
    covered |= {result.tool for result in results if result.tool}
    covered |= {step.check.tool for step in planned.elsewhere if not isinstance(step, Result)}
    projects = (share.project for share in outline.shares if any(map(share.project.speaks, share.files)))
    for project in projects:
        for checkpoint, names in project.other_checkers.items():
            if checkpoint in outline.forms and config.checkpoints[checkpoint].enabled is not False:
                checks = [
                    each for each in tools.serving(outline.checks, project) if each.checkpoint == checkpoint
                ]
                gaps = dict(_unknown(project, checkpoint, names)) | dict(_missing(project, checks))
                yield from (gap for name, gap in gaps.items() if name not in covered)


def _missing(project: Project, checks: Sequence[AnyCheck]) -> Iterator[tuple[str, Unchecked]]:
    for check in checks:
        if check.may_be_missing(project) and (source := check.named(project)) and not check.locate(project):
            reason = (
                f"it names {check.tool}, which is not installed; install it: {check.install_hint(project)}"
            )
            yield check.tool, Unchecked(source, check.checkpoint, reason)


def _unknown(project: Project, checkpoint: str, names: str) -> Iterator[tuple[str, Unchecked]]:
    shared = (each for each in invocations(project, names) if project.owns(join(each.folder, "_")))
    commands = [*project.own_tasks(names), *((each.source, each.words) for each in shared)]
    for source, words in reversed(commands):  # so that the first file is the one that is named
        name = posixpath.basename(words[2] if words[1:2] == ("-m",) and words[2:] else words[0])
        if re.fullmatch(names, name):
            reason = f"it runs {name}, which narness does not; add a `[[commands]]` entry that runs it"
            yield name, Unchecked(source, checkpoint, reason)
