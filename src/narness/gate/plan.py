"""What will run: for each checkpoint and project a step, or the result that is known without one."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from narness.gate import config, tools
from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.projects import Share, shares
from narness.gate.registry import describe
from narness.gate.report import Details, Result, Status
from narness.model.check import AnyCheck
from narness.model.config import Form
from narness.model.job import Job
from narness.model.project import Project
from narness.system import schema
from narness.system.errors import Skip, Unavailable
from narness.system.process import Supervisor
from narness.toolkit.commands import check_for


@dataclass(frozen=True, eq=False)
class Step:
    choice: tools.Choice
    job: Job[Project]
    detail: str  # what it will look at

    @property
    def check(self) -> AnyCheck:
        return self.choice.check

    def result(self, status: Status, **rest: Any) -> Result:
        project = self.job.project
        return Result(
            self.check.checkpoint,
            self.job.form,
            project.language,
            project.root,
            self.check.tool,
            status,
            **rest,
        )


Plan = Sequence[Step | Result]


@dataclass(frozen=True)
class Outline:
    """What a run is about, before any tool is looked for."""

    forms: Mapping[str, Form]  # by checkpoint
    shares: Sequence[Share]
    checks: Sequence[AnyCheck]


def outline_of(jobs: Jobs) -> Outline:
    context = jobs.context
    forms, language = _forms(context), context.request.language
    if language:
        schema.expect_known(language, context.registry.languages, "language")
    found = [share for share in shares(jobs) if not language or share.project.language in (language, None)]
    checks = checks_for(context, found, forms)
    return Outline(_forms(context), found, checks)  # a plugin may have broken while its checks were loaded


def checks_for(context: Context, found: Sequence[Share], checkpoints: Collection[str]) -> list[AnyCheck]:
    """The configured commands, and at least the checks that these checkpoints have for these projects."""
    languages = list(dict.fromkeys(filter(None, (share.project.language for share in found))))
    checks = context.checks(lambda name: languages if name in checkpoints else [])
    return [*checks, *map(check_for, context.config.commands)]


def make(jobs: Jobs, outline: Outline, supervisor: Supervisor) -> Plan:
    context, language = jobs.context, jobs.context.request.language
    plan: list[Step | Result] = []
    for name, form in outline.forms.items():
        blank = Result(name, form, None, ".", None, "skipped")
        if name in context.broken:
            plan.append(replace(blank, status="error", reason=context.broken[name]))
        elif context.config.checkpoints[name].enabled is False:
            plan.append(replace(blank, reason="turned off in the configuration"))
        else:
            own = [check for check in outline.checks if check.checkpoint == name]
            planned = [
                entry for share in outline.shares for entry in _entries(jobs, share, own, blank, supervisor)
            ]
            plan += planned or [replace(blank, reason=f"no {language or 'supported'} project in scope")]
        if name == "invariants" and context.config.checkpoints[name].enabled is not False:
            plan += (replace(blank, tool="rules", status="error", reason=why) for why in context.errors)
    return plan


def preview(jobs: Jobs, outline: Outline, checkpoints: Collection[str]) -> Plan:
    """What these checkpoints would do in their fast forms, though they are no part of the run."""
    checks = checks_for(jobs.context, outline.shares, checkpoints)
    return make(jobs, Outline(dict.fromkeys(checkpoints, "fast"), outline.shares, checks), Supervisor())


def status_of_failure(error: BaseException, options: Any) -> tuple[Status, str]:
    """The status and the reason for a check that raised."""
    if isinstance(error, Unavailable) and options.enabled:
        return "error", f"{error} (the checkpoint has `enabled = true`)"
    return ("skipped", str(error)) if isinstance(error, Skip) else ("error", describe(error))


def _forms(context: Context) -> dict[str, Form]:
    request, registry = context.request, context.registry
    known = list(dict.fromkeys([*registry.checkpoints, *context.broken]))
    for name in (*request.only, *request.skip):
        schema.expect_known(name, known, "checkpoint")
    forms = config.forms(context.config, registry, request.moment)
    usual: Form = "fast" if request.moment == "edit" else "full"
    # A plugin that did not load cannot say which checkpoints it serves, so it is reported in every run.
    strays = context.broken.keys() - registry.checkpoints.keys()
    wanted = {*(request.only or forms), *strays} - set(request.skip)
    return {name: forms.get(name, usual) for name in known if name in wanted}


def _entries(
    jobs: Jobs, share: Share, checks: Sequence[AnyCheck], blank: Result, supervisor: Supervisor
) -> Iterator[Step | Result]:
    project = share.project
    options = jobs.context.config.checkpoints[blank.checkpoint]
    paths_in_scope = (*share.files, *(share.change or ()))
    checks = [
        each
        for each in checks
        if each.language == project.language and each.concerns(project, paths_in_scope)
    ]
    for rivals, configured in tools.alternatives(checks, project, options):
        tool = None
        try:
            choice = tools.choose(rivals, project, configured)
            tool = None if isinstance(choice.lack, Unavailable) else choice.check.tool
            paths = _files(jobs.context, share, choice.check, blank.form)
            job = jobs.job(
                choice, project, blank.form, paths, share.change, Supervisor(parent=supervisor), share.links
            )
            detail = choice.check.plan(job)
            if choice.lack:
                raise choice.lack
            jobs.suites.enlist(choice.check, job)
            yield Step(
                choice, job, f"{detail}\nthe project depends on {share.because}" if share.because else detail
            )
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a plugin may even call sys.exit()
            if type(error) is Skip and rivals[0].incidental:
                continue
            status, reason = status_of_failure(error, options)
            yield replace(
                blank,
                language=project.language,
                project=project.root,
                tool=tool,
                status=status,
                reason=reason,
                details=Details(unavailable=isinstance(error, Unavailable)),
            )


def _files(context: Context, share: Share, check: AnyCheck, form: Form) -> Sequence[str]:
    """New settings are tried on every file: they may not even load."""
    new_settings = any(posixpath.basename(path) in check.settings for path in share.change or ())
    if new_settings and check.per_file and form == "full":
        return [path for path in share.project.files if not context.excluded(path)]
    return share.files
