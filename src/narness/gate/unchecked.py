"""Accounting for every file of code in scope: what no check read, and whose tests did not run."""

import posixpath
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress

from narness.gate import plan
from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.plan import Plan, Step
from narness.gate.planned import PlannedRun
from narness.gate.report import Result, Unchecked
from narness.model import code
from narness.model.finding import UNCHECKED, Finding
from narness.model.project import DATA_FOLDERS, TEST_FOLDERS, Project
from narness.system import globs
from narness.system.errors import Error
from narness.toolkit.commands import CommandCheck

# A file counts as checked once one of these has read it. An invariant's regex is not enough.
READING = ("format", "compile", "lint", "test")
ADD_COMMAND = "add a `[[commands]]` entry to narness.toml that {}"


def find(planned: PlannedRun, results: Sequence[Result]) -> list[Unchecked]:
    """`results` are those of the plan, in its order."""
    context, asked = planned.context, planned.outline.forms
    found = [
        Unchecked(path, result.checkpoint, reason)
        for result in results
        for path, reason in result.details.gaps.items()
        if reason and not context.excluded(path)
    ]
    if "compile" in asked or "lint" in asked:
        named = {each.path for each in found if each.checkpoint != "test"}
        unread = (path for path in _unread(planned, results) if path not in named)
        found += filter(None, (_account_for(planned, path, results) for path in unread))
    if "test" in asked and context.config.checkpoints["test"].enabled is not False:
        found += _unrun_suites(planned, results, {each.path for each in found})
    if context.request.moment != "edit":
        from narness.gate import other_checkers

        try:
            found += other_checkers.find(planned, results)
        except Error as error:
            if not any(each.reason == str(error) for each in results):  # else a check has said so
                raise
    return sorted(each for each in set(found) if not planned.waivers.covers(_as_finding(each)))


def language_of(context: Context, path: str) -> str | None:
    """None for a file that is no code, only a test's data, or generated."""
    plugins = (name for name, each in context.registry.languages.items() if path.endswith(each.suffixes))
    is_data = not (DATA_FOLDERS | context.registry.by_products.names).isdisjoint(path.split("/")[:-1])
    return (
        None
        if is_data or context.tree.is_foreign(path)
        else code.language_of(context.tree, path) or next(plugins, None)
    )


def would_read(entries: Plan) -> Iterator[tuple[Step, Iterable[str]]]:
    """Each step that can vouch for a file, with its files, before it has run."""
    for step in entries:
        if isinstance(step, Step) and step.check.checkpoint in READING and not _takes_any_text(step):
            with suppress(Error):
                yield step, list(step.check.reads(step.job))


def _takes_any_text(step: Step) -> bool:
    """A spelling checker or the like does not vouch for the code that it reads."""
    check = step.check
    return (
        isinstance(check, CommandCheck) and check.incidental and check.takes_files and not check.command.paths
    )


def _unread(planned: PlannedRun, results: Sequence[Result]) -> list[str]:
    context, language = planned.context, planned.context.request.language
    wanted = context.registry.languages[language].suffixes if language else ""
    left = {path for path in context.files if path.endswith(wanted)}
    for entry, result in zip(planned.plan, results, strict=False):
        if result.checkpoint in READING and not (isinstance(entry, Step) and _takes_any_text(entry)):
            left.difference_update(result.details.read)
            if result.status == "error":  # the error is reported, so its files need no entry
                left.difference_update(
                    entry.job.sources if isinstance(entry, Step) else _sources(planned, result)
                )
    left = {path for path in left if language_of(context, path)}
    for _, paths in would_read(planned.elsewhere if left else ()):
        left.difference_update(paths)
    if left and (unasked := [name for name in READING if name not in planned.outline.forms]):
        with ExitStack() as held:
            later = plan.preview(Jobs(context, context.tree, context.slot, held), planned.outline, unasked)
            for _, paths in would_read(later):
                left.difference_update(paths)
    return sorted(left)


def project_of(planned: PlannedRun, result: Result) -> Project | None:
    projects = (share.project for share in planned.outline.shares)
    return next(
        (each for each in projects if (each.language, each.root) == (result.language, result.project)), None
    )


def _sources(planned: PlannedRun, result: Result) -> list[str]:
    project = project_of(planned, result)
    return [path for path in planned.context.files if project and project.speaks(path) and project.owns(path)]


def _account_for(planned: PlannedRun, path: str, results: Sequence[Result]) -> Unchecked | None:
    """A tool that would have read the file, and is not installed, is named once for all its files."""
    from narness.gate import other_checkers

    for check, project, gap in other_checkers.not_installed(planned, results):
        if isinstance(check, CommandCheck) and check.command.paths and check.concerns(project, [path]):
            return None if other_checkers.is_left_to_its_hook(planned, check) else gap
    return Unchecked(path, "compile", _why_unread(planned, path, results))


def _why_unread(planned: PlannedRun, path: str, results: Sequence[Result]) -> str:
    context, suffix = planned.context, posixpath.splitext(path)[1]
    advice = ADD_COMMAND.format(f'checks it, with paths = ["{f"*{suffix}" if suffix else path}"]')
    languages = [each for each in context.registry.languages.values() if path.endswith(each.suffixes)]
    if not languages:
        return (
            f"narness has no check for {language_of(context, path) if suffix else 'such a script'}; {advice}"
        )
    root = languages[0].root_of(context.tree, posixpath.dirname(path) or ".")
    if root is None:
        return f"it is in no project; add a {languages[0].manifests[0]} above it, or {advice}"
    own = (each for each in results if (each.language, each.project) == (languages[0].language, root))
    causes = [
        f"{each.checkpoint}: {each.reason}"
        for each in own
        if each.checkpoint in ("compile", "lint") and each.status == "skipped"
    ]
    told = f" ({'; '.join(causes)})" if causes else ""
    return f"no tool of its project reads it{told}; include it in a tool's settings, or {advice}"


def _unrun_suites(planned: PlannedRun, results: Sequence[Result], known: set[str]) -> Iterator[Unchecked]:
    context = planned.context
    commands = [each for each in context.config.commands if each.checkpoint == "test"]

    def lack_a_command(paths: Iterable[str]) -> list[str]:
        return [
            path for path in paths if not any(not c.paths or globs.matches(c.paths, path) for c in commands)
        ]

    advice = ADD_COMMAND.format('runs them, with checkpoint = "test"')
    for result in results:
        is_unrun = result.checkpoint == "test" and result.status == "skipped" and result.details.unavailable
        if is_unrun and (project := project_of(planned, result)) and project.has_tests():
            own = [path for path in context.touched if project.owns(path)]
            changed = [
                path
                for path in own
                if posixpath.basename(path) in project.manifests or language_of(context, path)
            ]
            if changed and lack_a_command(changed) == changed:
                reason = (
                    str(result.reason)
                    if "[[commands]]" in str(result.reason)
                    else f"{result.reason}; or {advice}"
                )
                yield Unchecked(_name(project), "test", f"its tests did not run: {reason}")
    # A command may build a language that narness has no plugin for, and leave its tests out.
    suffixes = tuple(suffix for each in context.registry.languages.values() for suffix in each.suffixes)
    built = {
        path
        for step, paths in would_read(planned.plan)
        if isinstance(step.check, CommandCheck)
        for path in paths
    }
    foreign = lack_a_command(path for path in built - known if not path.endswith(suffixes))
    for language in sorted({language_of(context, path) or "Shell" for path in foreign} - {"Shell"}):
        tests = (path for path in context.tree.files if not TEST_FOLDERS.isdisjoint(path.split("/")[:-1]))
        if test := next((path for path in tests if language_of(context, path) == language), None):
            yield Unchecked(test, "test", f"the {language} tests did not run; {advice}")


def _name(project: Project) -> str:
    manifests = (project.path(name) for name in project.manifests)
    return next(filter(project.tree.exists, manifests), None) or next(
        filter(project.is_test, project.sources)
    )


def _as_finding(gap: Unchecked) -> Finding:
    """For waivers, one of which may stand anywhere in the file."""
    return Finding(gap.path, 1, UNCHECKED, gap.reason, "", end_line=sys.maxsize, about="change")
