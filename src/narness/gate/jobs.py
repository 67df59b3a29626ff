"""The projects and jobs on one tree, and the services that a job may ask for."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from narness.gate import tools
from narness.gate.asking import Answer
from narness.gate.context import Context
from narness.gate.inputs import Inputs
from narness.gate.scratch import ScratchFolders
from narness.gate.suites import Suites
from narness.gate.warm_jobs import WarmJobs
from narness.gate.writes import WriteDetector
from narness.model.change import Change
from narness.model.check import AnyCheck
from narness.model.config import Form
from narness.model.job import Job, Services
from narness.model.kept import Kept
from narness.model.project import Project
from narness.model.suite import Runner
from narness.model.tree import Tree
from narness.system.process import Supervisor

if TYPE_CHECKING:
    from narness.gate.keeping import Keeper


class Jobs:
    def __init__(self, context: Context, tree: Tree, slot: str, held: ExitStack) -> None:
        self.context = context
        self.tree = tree
        self.answered: dict[Job[Project], Answer] = {}  # ahead of the run, by --fix
        self.warm = WarmJobs()
        self.inputs = Inputs(context)
        self.suites = Suites(context, self.job, lambda *place: Jobs(context, *place).suites)
        self._projects: dict[tuple[type[Project], str], Project] = {}
        self._services = Services(
            folder=ScratchFolders(context, slot, held).folder,
            suite=self.suites.run,
            trial=self.suites.trial,
            record_reads=self.suites.record_reads,
            kept=self._kept,
            warm=self.warm.checker,
            keep_child=self.warm.keep_child,
            whole_change=context.base.edits if context.base else {},
            copy=lambda slot: context.snapshot(context.as_git_tree(), slot),
        )

    def project(self, language: type[Project], root: str) -> Project:
        settings = self.context.config.languages.get(language.language or "")
        return self._projects.setdefault((kind := language.loaded(), root), kind(self.tree, root, settings))

    def job(
        self,
        choice: tools.Choice,
        project: Project,
        form: Form,
        paths: Sequence[str],
        change: Change | None,
        parent: Supervisor,
        links: tuple[str, ...] = (),
    ) -> Job[Project]:
        check, request = choice.check, self.context.request
        options = self.context.config.checkpoints[check.checkpoint]
        return Job(
            name=f"{check.checkpoint}-{check.tool}",
            project=project,
            form=form,
            files=tuple(paths),
            change=change,
            options=options,
            program=choice.program,
            services=self._services,
            supervisor=Supervisor(options.timeout, parent),
            engine=self.context.registry.checkpoints[check.checkpoint].engine,
            tier=request.tier,
            mid_edit=request.mid_edit,
            moment=request.moment,
            links=links,
            runs_tests=check.checkpoint == Runner.checkpoint,
        )

    def ask(self, check: AnyCheck, job: Job[Project]) -> Answer:
        return self.answered.get(job) or self.suites.with_reads(job, self.warm.ask(check, job))

    def close(self, writes: WriteDetector) -> None:
        if "_keeper" in vars(self):
            self._keeper.close(writes)

    @cached_property
    def _keeper(self) -> "Keeper":
        from narness.gate.keeping import Keeper

        return Keeper(self.context, self.inputs)

    def _kept(self, check: AnyCheck, job: Job[Project]) -> Kept | None:
        is_judged = self.tree is self.context.tree and not self.context.request.scope.tree
        return self._keeper.kept(check, job) if is_judged and not (job.tier or job.is_repeat) else None
