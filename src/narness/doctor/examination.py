"""Every probe, run side by side."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from narness.doctor import agent_hooks, brevity, git_hooks, launching, requirements, tools, warm
from narness.doctor.diagnosis import Diagnosis, Probe
from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.registry import registry
from narness.gate.request import Request, Scope
from narness.model.config import Config
from narness.system import configuration
from narness.system.errors import Error
from narness.system.git import Repository
from narness.system.process import Supervisor

WORKERS = 8


def examine(folder: Path) -> list[Diagnosis]:
    supervisor = Supervisor()
    with ExitStack() as held, ThreadPoolExecutor(WORKERS) as pool:
        try:
            running = [pool.submit(_finish, probe) for probe in _probes(folder, held, supervisor)]
            return [diagnosis for each in running for diagnosis in each.result()]
        finally:
            supervisor.cancel()


def _finish(probe: Probe) -> list[Diagnosis]:
    try:
        return list(probe())
    except Error as error:  # one file that cannot be read must not hide the other results
        return [Diagnosis("problem", "doctor", "unchecked", str(error), "correct that, and run doctor again")]


def _probes(folder: Path, held: ExitStack, supervisor: Supervisor) -> Iterator[Probe]:
    repository = Repository.find(folder)
    root = repository.root if repository else folder
    settings: Config | None = None
    try:
        context = Context(Request(folder, Scope(everything=True)), registry(), held)
        root, settings = context.tree.root, context.config
        yield from tools.probes(Jobs(context, context.tree, "work", held), supervisor)
    except Error as error:
        yield partial(_unloadable, root, error)
    for requirement in settings.require if settings else ():
        yield partial(requirements.examine, requirement, root, supervisor)
    yield partial(agent_hooks.examine, root, settings)
    yield partial(launching.examine, root, supervisor)
    yield partial(brevity.examine, root)
    yield partial(warm.examine, root)
    yield partial(git_hooks.examine, repository)


def _unloadable(root: Path, error: Error) -> Iterator[Diagnosis]:
    where = configuration.OWN_FILE if (root / configuration.OWN_FILE).exists() else configuration.SHARED_FILE
    fix = "correct that, and run doctor again: until then neither it nor the gate can try the tools"
    yield Diagnosis("problem", where, "configuration", str(error), fix)
