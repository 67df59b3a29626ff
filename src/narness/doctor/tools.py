"""The tool that the gate would choose for each checkpoint and project, and whether it runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from narness.doctor import versions
from narness.doctor.diagnosis import Diagnosis, Probe, time_limit
from narness.gate import tools
from narness.gate.jobs import Jobs
from narness.gate.plan import status_of_failure
from narness.gate.projects import Share, shares
from narness.model.check import AnyCheck, BuiltIn
from narness.model.suite import Runner
from narness.system.errors import Skip, Unavailable
from narness.system.process import Supervisor
from narness.toolkit.commands import check_for


def probes(jobs: Jobs, supervisor: Supervisor) -> Iterator[Probe]:
    context = jobs.context
    yield partial(_unloaded, jobs)
    checks = [*context.checks(), *map(check_for, context.config.commands)]
    for share in shares(jobs):
        for name, options in context.config.checkpoints.items():
            if options.enabled is not False:
                own = [check for check in checks if check.checkpoint == name]
                for rivals, configured in tools.alternatives(own, share.project, options):
                    if configured or not isinstance(rivals[0], BuiltIn):
                        yield partial(_examine, jobs, share, rivals, configured, supervisor)


def _unloaded(jobs: Jobs) -> Iterator[Diagnosis]:
    for name, why in jobs.context.broken.items():
        fix = "upgrade or uninstall the package that provides this plugin"
        yield Diagnosis("problem", f"plugin {name}", "plugin", why, fix)
    for name, options in jobs.context.config.checkpoints.items():
        if options.enabled is False:
            yield Diagnosis("note", name, "checkpoint-off", "turned off in the configuration")


def _examine(
    jobs: Jobs, share: Share, rivals: Sequence[AnyCheck], configured: str | None, supervisor: Supervisor
) -> Iterator[Diagnosis]:
    project, checkpoint = share.project, rivals[0].checkpoint
    where = f"{checkpoint} ({project.language} in {project.root})" if project.language else checkpoint
    diagnosis = partial(Diagnosis, project=project.root if project.language else None)
    fix = f"correct `tools` under [checkpoints.{checkpoint}], or the settings that the reason names"
    try:
        choice = tools.choose(rivals, project, configured)
        check = choice.check
        fix = check.install_hint(project)
        fix = fix or f"install {check.tool}, or correct its entry in the configuration"
        if choice.lack and check.locate(project):
            fix = f"give {check.tool} settings, or name it in `tools` under [checkpoints.{checkpoint}]"
        job = replace(
            jobs.job(choice, project, "full", share.files, None, supervisor),
            supervisor=time_limit(supervisor),
        )
        try:
            check.plan(job)
        except Skip as idle:
            if isinstance(idle, Unavailable):
                if isinstance(check, Runner):  # installing it would not help
                    fix = "add tests that it can run, or leave the project out with `exclude`"
                raise
            if check.incidental:  # the repository has no file for it
                return
            if choice.lack:  # as in the gate, a tool with no work is not missed
                yield diagnosis("note", where, "tool-unneeded", str(idle))
                return
        if choice.lack:
            raise choice.lack
        version = versions.find(check.version(job))
        label = " ".join(filter(None, [check.tool, version]))
        yield diagnosis("ok", where, "tool", f"{label}, {choice.why}: {choice.program}", version=version)
        if cold := check.why_cold(job):
            yield diagnosis("note", where, "runs-cold", f"{check.tool} starts afresh for each edit: {cold}")
    except Exception as error:
        status, why = status_of_failure(error, jobs.context.config.checkpoints[checkpoint])
        why = why.replace(f"; install {rivals[0].tool}: {fix}", "")
        yield diagnosis("problem" if status == "error" else "warning", where, "tool", why, fix)
