"""The checkers that a project runs or has settings for, and that are no part of this run."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from narness.gate import project_hooks, tools
from narness.gate.planned import PlannedRun
from narness.gate.report import Result, Unchecked
from narness.model.check import AnyCheck
from narness.model.project import Project, join
from narness.toolkit.invocations import invocations
from narness.toolkit.pre_commit import pre_commit_hooks


def find(planned: PlannedRun, results: Sequence[Result]) -> Iterator[Unchecked]:
    config, outline = planned.context.config, planned.outline
    yield from (
        gap for check, _, gap in not_installed(planned, results) if not is_left_to_its_hook(planned, check)
    )
    covered = {posixpath.basename(word) for command in config.commands for word in command.run}
    covered |= {each.tool for each in outline.checks if each.incidental}  # they answer for themselves
    covered |= config.catalogue.keys()
    covered |= {result.tool for result in results if result.tool}
    covered |= {step.check.tool for step in planned.elsewhere if not isinstance(step, Result)}
    projects = (share.project for share in outline.shares if any(map(share.project.speaks, share.files)))
    for project in projects:
        for checkpoint, names in project.other_checkers.items():
            if checkpoint in outline.forms and config.checkpoints[checkpoint].enabled is not False:
                checks = [
                    each
                    for each in tools.serving(outline.checks, project)
                    if each.checkpoint == checkpoint and not each.additional
                ]
                gaps = dict(_unknown(project, checkpoint, names)) | dict(_missing(project, checks))
                yield from (gap for name, gap in gaps.items() if name not in covered)


def not_installed(
    planned: PlannedRun, results: Sequence[Result]
) -> Iterator[tuple[AnyCheck, Project, Unchecked]]:
    """The tools that had work beside the chosen ones, and that this machine lacks."""
    skipped = {
        (each.checkpoint, each.language, each.project, each.tool)
        for each in results
        if each.status == "skipped"
    }
    for project in (share.project for share in planned.outline.shares):
        for check in planned.outline.checks:
            place = (check.checkpoint, project.language, project.root, check.tool)
            if check.additional and check.language == project.language and place in skipped:
                yield from ((check, project, gap) for _, gap in _missing(project, [check]))


def is_left_to_its_hook(planned: PlannedRun, check: AnyCheck) -> bool:
    """The check of the project's hooks either runs such a tool or says that it could not."""
    context = planned.context
    runs_hooks = context.request.moment != "edit" and project_hooks.are_due(context, planned.outline.forms)
    return runs_hooks and bool(pre_commit_hooks(context.tree, check.hooks))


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
