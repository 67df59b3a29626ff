"""What a job must install before the gate can run: each project, and the tools that its checks use."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from narness.gate import plan, tools
from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.projects import Share
from narness.gate.registry import registry
from narness.gate.request import Request, Scope
from narness.model.check import AnyCheck
from narness.model.project import CiSteps, Project
from narness.system.errors import Error, Skip
from narness.system.process import Supervisor
from narness.toolkit.ci import ci_programs, installer_of
from narness.toolkit.commands import CommandCheck
from narness.toolkit.pre_commit import pre_commit_hooks

HOOKS = CiSteps(["pipx run pre-commit install-hooks"], name="the hooks' tools")


def steps(root: Path, languages: Collection[str], *, hook_tools: bool) -> Iterator[CiSteps | str]:
    """In their order, with a note for each tool that they leave out."""
    with ExitStack() as held:
        context = Context(Request(root, Scope(everything=True)), registry(), held)
        jobs = Jobs(context, context.tree, context.slot, held)
        outline = plan.outline_of(jobs)
        needs: dict[Project, list[AnyCheck]] = {
            share.project: [] for share in outline.shares if share.project.language
        }
        programs = []
        for share in outline.shares:
            for check in _wanted(jobs, outline, share):
                project, is_declared = share.project, isinstance(check, CommandCheck)
                if owner := _declarer(check, project, list(needs)):
                    needs[owner].append(check)
                elif is_declared and any(
                    hook.is_installed_apart for hook in pre_commit_hooks(project.tree, check.hooks)
                ):
                    hook_tools = True
                elif project.language and check.packages and check.checkpoint != "audit":
                    needs[project].append(check)
                elif installer_of(command := _install_command(check)):
                    programs.append(command)
                elif is_declared and check.install:
                    yield f"The workflow does not install {check.tool}: add a step for it ({check.install})."
                elif project.language:
                    needs[project].append(check)
        yield from ci_programs(programs)
        for name in sorted(languages):
            if own := {project: checks for project, checks in needs.items() if project.language == name}:
                yield from next(iter(own)).ci_installation(own)
    if hook_tools:
        yield HOOKS


def _wanted(jobs: Jobs, outline: plan.Outline, share: Share) -> Iterator[AnyCheck]:
    """The checks that a project asks for and its auditor, whether or not this machine has their tools."""
    project = share.project
    for name in outline.forms:
        options = jobs.context.config.checkpoints.get(name)
        if not options or options.enabled is False:
            continue
        own = [each for each in outline.checks if each.checkpoint == name]
        for rivals, configured in tools.alternatives(own, project, options):
            check = _asked_for(rivals, project, configured) or (_auditor(rivals) if name == "audit" else None)
            if check and (name != "audit" or _has_work(jobs, share, check)):
                yield check


def _asked_for(rivals: Sequence[AnyCheck], project: Project, configured: str | None) -> AnyCheck | None:
    """This machine's choice comes first, since that is the one which a new narness.toml names."""
    choice = tools.choose(rivals, project, configured)
    if configured or (choice.program and choice.why != "the default"):
        return choice.check
    named = next((each for each in rivals if each.named(project)), None)
    return named or next((each for each in rivals if each.hinted(project)), None)


def _auditor(rivals: Sequence[AnyCheck]) -> AnyCheck | None:
    """The ecosystem's own comes last, and needs no installer that the job would otherwise lack."""
    return next((each for each in reversed(rivals) if each.default), None)


def _has_work(jobs: Jobs, share: Share, check: AnyCheck) -> bool:
    choice = tools.Choice(check, None, "")
    try:
        check.plan(jobs.job(choice, share.project, "full", share.files, None, Supervisor()))
    except (Skip, Error) as reason:
        return type(reason) is not Skip
    return True


def _declarer(check: AnyCheck, project: Project, projects: Sequence[Project]) -> Project | None:
    """The project that lists a tool as a dependency. One of no language is looked for at the root."""
    candidates = [project] if project.language else [each for each in projects if each.root == "."]
    names = (*check.packages, check.tool)
    return next((each for each in candidates if any(map(each.declares, names))), None)


def _install_command(check: AnyCheck) -> str:
    """pip-audit reads no environment, so it stays out of the project's."""
    is_pythons = check.language == "python" and check.packages
    return check.install or (f"pip install {check.packages[0]}" if is_pythons else "")
