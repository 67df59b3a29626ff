"""What the gate can check in a repository, language by language. No tool is run to learn it."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

from narness.gate import config, run, unchecked
from narness.gate.plan import Step
from narness.gate.planned import PlannedRun
from narness.gate.report import Result
from narness.gate.request import Request, Scope
from narness.model.finding import UNCHECKED
from narness.system import globs
from narness.system.display import table

ADVICE = "add `[[commands]]` that check it to narness.toml, or an `[[allow]]` for the rule `unchecked`"


@dataclass(frozen=True)
class Row:
    language: str
    files: int
    unread: int  # by any check
    tools: tuple[str, ...]  # those that read it, other than its tests' runners
    runners: tuple[str, ...]
    tests_unrun: bool  # it has tests that nothing runs
    is_accepted: bool  # `[[allow]]` entries accept all that is unread
    failing: tuple[str, ...]  # the checkpoints that cannot run, each with its tool

    @property
    def gap(self) -> str:
        files = "all" if self.unread == self.files else f"{self.unread:,} of the files"
        parts = [self.unread and files, self.tests_unrun and "its tests", *self.failing]
        return ", ".join(str(part) for part in parts if part) + " (accepted)" * self.is_accepted


def of_moments(folder: Path, *moments: str) -> list[list[Row]]:
    """For each moment, what its checkpoints would do."""
    request = Request(folder, Scope(everything=True), only=unchecked.READING, moment="commit")
    with run.prepare(request) as planned:
        forms = (config.forms(planned.context.config, planned.context.registry, moment) for moment in moments)
        return [rows(planned, each) for each in forms]


def rows(planned: PlannedRun, checkpoints: Container[str] = unchecked.READING) -> list[Row]:
    """The language with most files first."""
    context = planned.context
    by_language = defaultdict(set)
    for path in context.files:
        if language := unchecked.language_of(context, path):
            by_language[language].add(path)
    reading = [
        (step, set(paths))
        for step, paths in unchecked.would_read(planned.plan)
        if step.check.checkpoint in checkpoints
    ]
    idle = [entry for entry in planned.plan if isinstance(entry, Result) and entry.checkpoint == "test"]
    projects = [
        unchecked.project_of(planned, entry)
        for entry in idle
        if entry.details.unavailable or entry.status == "error"
    ]
    untested = {path for project in projects if project and project.has_tests() for path in project.sources}
    accepted = [entry.path for entry in context.config.allow if entry.rule == UNCHECKED]

    errors = [
        (f"{entry.checkpoint} ({entry.tool} cannot run)", project.sources)
        for entry in planned.plan
        if isinstance(entry, Result) and entry.status == "error" and entry.tool and entry.checkpoint != "test"
        if (project := unchecked.project_of(planned, entry))
    ]

    def row(language: str, files: set[str]) -> Row:
        unread = files.difference(*(paths for _, paths in reading))
        steps = [step for step, paths in reading if not files.isdisjoint([*paths, *step.job.sources])]
        runners = tuple(dict.fromkeys(step.check.tool for step in steps if step.check.checkpoint == "test"))
        tools = tuple(dict.fromkeys(step.check.tool for step in steps if step.check.tool not in runners))
        tests_unrun = not files.isdisjoint(untested) and not any(_is_test_command(step) for step in steps)
        is_accepted = bool(unread) and all(globs.matches(accepted, path) for path in unread)
        failing = tuple(dict.fromkeys(what for what, paths in errors if not files.isdisjoint(paths)))
        return Row(language, len(files), len(unread), tools, runners, tests_unrun, is_accepted, failing)

    return sorted(starmap(row, by_language.items()), key=lambda each: (-each.files, each.language))


def is_mostly_unchecked(found: Sequence[Row]) -> bool:
    return 2 * sum(each.unread for each in found if not each.is_accepted) > sum(each.files for each in found)


def as_table(found: Sequence[Row]) -> list[str]:
    cells = [
        (
            each.language,
            f"{each.files:,}",
            ", ".join(each.tools) or "-",
            ", ".join(each.runners) or "-",
            each.gap or "-",
        )
        for each in found
    ]
    return table([("code", "files", "checked by", "tested by", "not checked"), *cells]) if found else []


def _is_test_command(step: Step) -> bool:
    return step.check.checkpoint == "test" and not step.check.language
