"""All that installing or uninstalling would do. Making a plan writes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from narness.agents import hosts
from narness.gate import overview
from narness.setup import (
    agent_settings,
    git_hooks,
    hermes_plugin,
    launcher,
    lefthook,
    opencode_plugin,
    pre_commit,
    registration,
    simple_git_hooks,
    source,
    stamp,
    survey,
    workflow,
)
from narness.setup.changes import Change, Step, StopWarmProcess, Write
from narness.setup.receipt import Receipt
from narness.system import configuration
from narness.system.errors import Error
from narness.system.git import Repository
from narness.warm import control


@dataclass
class Plan:
    detected: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    overview: list[str] = field(default_factory=list)  # a table of what is checked
    hooks: list[str] = field(default_factory=list)  # git's, which call narness afterwards
    agents: list[str] = field(default_factory=list)  # those that call narness afterwards

    def take(self, part: Iterable[Step]) -> None:
        """A part that runs into trouble is left out whole, and the others go ahead."""
        try:
            steps = list(part)
        except Error as error:
            self.problems.append(str(error))
            return
        self.notes += [step for step in steps if isinstance(step, str)]
        self.changes += [step for step in steps if not isinstance(step, str)]


def install(
    root: Path, repository: Repository | None, agents: Sequence[str] | None, *, git: bool, ci: bool
) -> Plan:
    found, origin = survey.take(root), source.find(root)
    registered = list(survey.registered_agents(root))
    if agents is None:
        agents = [] if (root / launcher.PATH).exists() and registered else survey.likely_agents(root)
    chosen = [hosts.named(name) for name in hosts.NAMES if name in (*agents, *registered)]
    languages = [f"{name} ({', '.join(tools)})" if tools else name for name, tools in found.tools.items()]
    plan = Plan([*languages, *(host.title for host in chosen)], overview=overview.as_table(found.code))
    plan.agents = [host.name for host in chosen]
    plan.take(found.installations)
    if overview.is_mostly_unchecked(found.code) and not found.installations:
        plan.take([f"Most of this repository's code is unchecked: {overview.ADVICE}."])

    if not survey.is_configured(root):
        plan.take([Write(root / configuration.OWN_FILE, None, stamp.stamped(found.first_configuration))])
    for host in chosen:
        if host.name == "opencode":
            plan.take(opencode_plugin.keep(root, opencode_plugin.source(found.settings, root)))
        else:
            plan.take(agent_settings.install(root, host, registration.entries(host, found.settings, root)))
    _install_hermes(plan, root, origin, is_asked=hermes_plugin.NAME in agents)
    # After the agents: a later run takes it for the sign that all of them were set up.
    plan.take(stamp.keep(root / launcher.PATH, launcher.script(origin), root))
    if not plan.agents:
        plan.take([f"No agent is set up. To add one: narness init --agent {'|'.join(hosts.AGENTS)}"])
    plan.take(found.fetches)
    if not repository:
        plan.take(["This is no git repository, so it gets no git hooks and no workflow."])
        return plan
    wanted = git_hooks.wanted(found.settings)
    if git:
        earlier_problems = len(plan.problems)
        _install_git_hooks(plan, repository, origin, wanted)
        plan.hooks = Receipt.load(root).hooks if plan.problems[earlier_problems:] else wanted
    else:  # this is how a person says that a hook was deleted on purpose
        hooks = git_hooks.in_effect(repository)
        plan.hooks = [name for name in Receipt.load(root).hooks if name in hooks and hooks[name].exists()]
    if ci:
        plan.take(workflow.install(repository, found.tools, origin, hook_tools=found.has_hook_tools))
    plan.take(_ignored(repository, [launcher.PATH, *(host.settings for host in chosen)]))
    return plan


def _install_hermes(plan: Plan, root: Path, origin: source.Source, *, is_asked: bool) -> None:
    """Only when it is named, since it changes the person's settings for all projects."""
    earlier_problems = len(plan.problems)
    if is_asked:
        plan.detected.append(hermes_plugin.TITLE)
        plan.take(hermes_plugin.install(origin.requirement))
    if (is_asked and not plan.problems[earlier_problems:]) or hermes_plugin.NAME in Receipt.load(root).agents:
        plan.agents.append(hermes_plugin.NAME)


def _install_git_hooks(
    plan: Plan, repository: Repository, origin: source.Source, wanted: Sequence[str]
) -> None:
    """A runner that owns git's hooks would displace narness's, so narness goes into its configuration."""
    if lefthook.is_used(repository):
        plan.take(lefthook.install(repository, wanted))
    elif simple_git_hooks.is_used(repository):
        plan.take(simple_git_hooks.install(repository, wanted))
    elif pre_commit.is_used(repository):
        plan.take(pre_commit.install(repository, origin, wanted))
    else:
        for name in git_hooks.CALLS:
            plan.take(
                git_hooks.install(repository, name)
                if name in wanted
                else git_hooks.uninstall(repository, name)
            )
        plan.take(git_hooks.lacks_husky(repository))


def uninstall(root: Path, repository: Repository | None, agents: Sequence[str] | None) -> Plan:
    """With `agents`, only their hooks go."""
    plan, receipt = Plan(), Receipt.load(root)
    for name in hosts.NAMES if agents is None else agents:
        if name == hermes_plugin.NAME:
            plan.take(hermes_plugin.uninstall())
        elif name == "opencode":
            plan.take(opencode_plugin.keep(root, None))
        else:
            plan.take(agent_settings.uninstall(root, hosts.named(name)))
    if agents is None:
        _uninstall_the_rest(plan, root, repository, receipt)
    else:
        plan.hooks, plan.agents = receipt.hooks, [name for name in receipt.agents if name not in agents]
    plan.changes = list(receipt.restoring(plan.changes))
    if plan.changes:
        plan.take(["Wherever narness still runs, it reports this removal as `gate-weakened`."])
    if agents is None:  # last, when no hook is left to start it again
        with suppress(Error):  # one that cannot be reached ends once it is idle
            plan.take([StopWarmProcess()] if control.ask("status", str(root)) else [])
    return plan


def _uninstall_the_rest(plan: Plan, root: Path, repository: Repository | None, receipt: Receipt) -> None:
    plan.take(pre_commit.uninstall(root))
    if repository:
        plan.take(pre_commit.uninstall_runner(repository, receipt))
        plan.take(lefthook.uninstall(repository))
        for name, hook in git_hooks.in_effect(repository).items():
            if not lefthook.is_spare_copy(hook):
                plan.take(git_hooks.uninstall(repository, name))
        plan.take(simple_git_hooks.uninstall(root))
    # Settings that could not be read may still call the launcher.
    for path in (workflow.FILE, configuration.OWN_FILE, *([] if plan.problems else [launcher.PATH])):
        plan.take(stamp.keep(root / path, None, root))


def _ignored(repository: Repository, paths: Sequence[str]) -> Iterator[Step]:
    asked = repository.git("check-ignore", *paths, ok=None, env={"GIT_LITERAL_PATHSPECS": None})
    for path in asked.stdout.splitlines():
        yield f"git ignores {path}, so other clones will lack it. To share it: git add --force {path}"
