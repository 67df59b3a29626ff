"""One tree made ready for checks: its projects, their jobs, and the services that the jobs get."""

import math
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from narness.gate import keeper, tools
from narness.gate.asking import Answer, ask
from narness.gate.case import Case
from narness.model.change import Change
from narness.model.check import AnyCheck, P
from narness.model.config import Form
from narness.model.job import Job
from narness.model.project import Project, Selection
from narness.model.suite import Instrument, Meter, Runner, TestCase, Trial, selection
from narness.model.tree import Tree
from narness.system import files
from narness.system.child import Child
from narness.system.errors import Skip, Unavailable
from narness.system.process import Leash

W = TypeVar("W")

SCRATCH_COPIES = 4
TRIAL_SLOTS = 2  # each is a whole checkout, which the projects share
# A trial that may hang gets this many times the job's longest so far, and these seconds more.
PATIENCE, SLACK = 3, 5


class Bench:
    def __init__(self, case: Case, tree: Tree, slot: str, held: ExitStack) -> None:
        self.case = case
        self.tree = tree
        self.slot = slot
        self.ran_tests: set[Job[Project]] = set()
        self.answered: dict[Job[Project], Answer] = {}  # ahead of the run, by --fix
        self.warmed: set[Job[Project]] = set()
        self.cooled: set[Job[Project]] = set()
        self._held = held
        self._lock = threading.Lock()
        self._projects: dict[tuple[type[Project], str], Project] = {}
        self._scratch: dict[str, Path] = {}
        self._enlisted: dict[Project, list[tuple[AnyCheck, Job[Project]]]] = defaultdict(list)
        self._suites: dict[Project, Sequence[TestCase] | Exception] = {}
        self._suite_locks: dict[Project, threading.Lock] = {}
        self._uninstrumented: dict[Job[Project], Exception] = {}
        self._longest_run = 0.0  # of the tests on this tree, without the wait for their turn
        self._longest_trial: dict[Job[Project], float] = {}

    def project(self, language: type[Project], root: str) -> Project:
        settings = self.case.config.languages.get(language.language or "")
        return self._projects.setdefault((language, root), language(self.tree, root, settings))

    def job(
        self,
        choice: tools.Choice,
        project: Project,
        form: Form,
        paths: Sequence[str],
        change: Change | None,
        parent: Leash,
        links: tuple[str, ...] = (),
    ) -> Job[Project]:
        check, request = choice.check, self.case.request
        options = self.case.config.checkpoints[check.checkpoint]
        return Job(
            name=f"{check.checkpoint}-{check.tool}",
            project=project,
            form=form,
            files=tuple(paths),
            change=change,
            options=options,
            program=choice.program,
            services=self,
            leash=Leash(options.timeout, parent),
            tier=request.tier,
            mid_edit=request.mid_edit,
            moment=request.moment,
            links=links,
            runs_tests=check.checkpoint == Runner.checkpoint,
        )

    def enlist(self, check: AnyCheck, job: Job[Project]) -> None:
        """Say that a job will run, so that the project's one run of its suite can serve it."""
        self._enlisted[job.project].append((check, job))

    def folder(self, job: Job[Project], *, lasting: bool) -> Path:
        if not lasting:
            return Path(tempfile.mkdtemp(dir=self.case.temp))
        name = files.digest(self.slot, job.project.root, job.name)
        with self._lock:
            if name not in self._scratch:
                self._scratch[name] = self._claim(name) or self.folder(job, lasting=False)
        return self._scratch[name]

    def _claim(self, name: str) -> Path | None:
        """Concurrent runs get a copy each, so that none waits for another or spoils its cache."""
        for copy in range(SCRATCH_COPIES):
            folder = self.case.store / "scratch" / f"{name}-{copy}"
            with suppress(OSError):
                self._held.enter_context(files.locked(folder.with_suffix(".lock"), wait=False))
                folder.mkdir(exist_ok=True)
                return folder
        return None

    def suite(self, job: Job[Project]) -> Sequence[TestCase]:
        self.ran_tests.add(job)
        with job.leash.paused(), self._suite_locks.setdefault(job.project, threading.Lock()):
            if job.project not in self._suites:
                try:
                    self._suites[job.project] = self._run_suite(job)
                except Exception as error:
                    self._suites[job.project] = error
        outcome = self._uninstrumented.get(job) or self._suites[job.project]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def cases(self, project: Project) -> Sequence[TestCase]:
        """What came of a project's suite, if it has run."""
        outcome = self._suites.get(project, ())
        return () if isinstance(outcome, Exception) else outcome

    def warm(self, job: Job[Project], start: Callable[[], W], key: object) -> W | None:
        """Only for the fast form: what decides a commit comes from the tool as people run it."""
        if (
            not keeper.current
            or self.tree.is_snapshot
            or job.form != "fast"
            or job in self.cooled
            or job.leash.cancelled
        ):
            return None
        self.warmed.add(job)
        return keeper.current.lend(job, start, key)

    def adopt(self, job: Job[Project], child: Child) -> None:
        assert keeper.current and job in self.warmed, "`start` is for use within `warm`"
        keeper.current.adopt(job, child)

    def ask(self, check: AnyCheck, job: Job[Project]) -> Answer:
        """On any trouble with a warm checker, the question is put again without it."""
        if job in self.answered:
            return self.answered[job]
        try:
            answer = ask(check, job)
        except Exception as error:
            if isinstance(error, Skip) or not (keeper.current and job in self.warmed):
                raise
            keeper.current.settle(job, failed=True)
            self.cooled.add(job)
            job.notes.clear()
            job.gaps.clear()
            return ask(check, job)
        if keeper.current and job in self.warmed:
            keeper.current.settle(job, failed=False)
        return self.with_reads(job, answer)

    def record_reads(self, stamps: Mapping[str, Sequence[int]]) -> None:
        covered = tuple(f"{folder}/" for folder in (self.case.work.root, self.case.store, self.case.temp))
        self.case.reads |= {file: stamp for file, stamp in stamps.items() if not file.startswith(covered)}

    def with_reads(self, job: Job[Project], answer: Answer) -> Answer:
        if job not in self.ran_tests:
            return answer
        ran = {case.path for case in self.cases(job.project) if case.outcome in ("passed", "failed")}
        return replace(answer, reads=dict(self.case.reads), tests=tuple(sorted(ran)))

    def whole_change(self) -> Change:
        return self.case.base.edits if self.case.base else {}

    @contextmanager
    def trial(
        self, job: Job[P], replaced: Mapping[str, bytes | None], *, may_hang: bool
    ) -> Iterator[Trial[P]]:
        self.ran_tests.add(job)
        slot = f"trial-{int(files.digest(job.project.language, job.project.root), 16) % TRIAL_SLOTS}"
        longest = self._longest_trial.get(job, 0)
        limit = round(PATIENCE * longest + SLACK) if may_hang and longest else math.inf
        with job.leash.paused(), ExitStack() as held:
            tree = held.enter_context(self.case.snapshot(self.case.altered(replaced), slot))
            bench = Bench(self.case, tree, slot, held)
            project = type(job.project)(tree, job.project.root, job.project.settings)
            present = tuple(filter(tree.exists, job.files))
            asker = replace(job, project=project, files=present, change=None)

            def run(selected: Selection) -> Sequence[TestCase]:
                runner, its_job = bench.runner(asker)
                with suppress(Skip):  # it found no tests
                    return bench._execute(runner, its_job, selected, Instrument(), limit)
                return ()

            yield Trial(project, run)
            self._longest_trial[job] = max(longest, bench._longest_run)

    def runner(self, asker: Job[Project]) -> tuple[Runner[Project], Job[Project]]:
        """The project's test runner with a job for it, whether or not its checkpoint is part of this run."""
        project = asker.project
        for check, job in self._enlisted[project]:
            if isinstance(check, Runner):
                return check, job
        checks = self.case.checks(lambda _: [str(project.language)])
        rivals = [c for c in checks if isinstance(c, Runner) and c.language == project.language]
        if not rivals:
            raise Unavailable(f"no plugin runs {project.language} tests")
        configured = self.case.config.checkpoints[rivals[0].checkpoint].tools.get(project.language)
        choice = tools.choose(rivals, project, configured)
        if choice.lack:
            raise choice.lack
        assert isinstance(choice.check, Runner)
        job = self.job(choice, project, asker.form, asker.files, asker.change, asker.leash, asker.links)
        return choice.check, job

    def _run_suite(self, asker: Job[Project]) -> Sequence[TestCase]:
        runner, job = self.runner(asker)
        selected, instrument = selection(job), Instrument()
        for meter, metered in self._enlisted[job.project]:
            if isinstance(meter, Meter):
                if metered.form == "full":
                    selected = selection(metered)
                try:
                    instrument = meter.instrument(metered)
                except Exception as error:  # the tests can still answer their own question
                    self._uninstrumented[metered] = error
        return self._execute(runner, job, selected, instrument)

    def _execute(
        self,
        runner: Runner[Project],
        job: Job[Project],
        selected: Selection,
        instrument: Instrument,
        limit: float = math.inf,
    ) -> Sequence[TestCase]:
        job = replace(job, leash=Leash(min(job.leash.seconds, limit), job.leash.parent))
        with self.case.turn_to_test(job.project.root):
            job.leash.start()
            started = time.monotonic()
            try:
                return runner.execute(job, selected, instrument)
            finally:
                self._longest_run = max(self._longest_run, time.monotonic() - started)
