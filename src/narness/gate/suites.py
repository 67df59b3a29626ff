"""Running a project's tests: once for all the jobs that ask, and again in altered copies of the tree."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from narness.gate import tools
from narness.gate.asking import Answer
from narness.gate.context import Context
from narness.model.check import AnyCheck, P
from narness.model.job import Job
from narness.model.outcomes import Instrument, TestCase, Trial
from narness.model.project import Project, Selection
from narness.model.suite import Meter, Runner, selection
from narness.model.tree import Tree
from narness.system import files
from narness.system.display import count
from narness.system.errors import Error, Skip, Unavailable
from narness.system.process import Supervisor
from narness.toolkit.commands import CommandSuite

PLAIN = Instrument()
TRIAL_SLOTS = 2  # each is a whole checkout, which the projects share
# A trial that may hang gets this many times the job's longest so far, and these seconds more.
PATIENCE, SLACK = 3, 5


class Suites:
    """The suites of one tree. `elsewhere` gives those of another, for a trial."""

    def __init__(
        self,
        context: Context,
        job: Callable[..., Job[Project]],
        elsewhere: Callable[[Tree, str, ExitStack], "Suites"],
    ) -> None:
        self.context = context
        self.ran_tests: set[Job[Project]] = set()
        self._job = job
        self._elsewhere = elsewhere
        self._enlisted: dict[Project, list[tuple[AnyCheck, Job[Project]]]] = defaultdict(list)
        self._suites: dict[Project, Sequence[TestCase] | Exception] = {}
        self._suite_locks: dict[Project, threading.Lock] = {}
        self._uninstrumented: dict[Job[Project], Exception] = {}
        self._longest_run = 0.0  # of the tests on this tree, without the wait for their turn
        self._longest_trial: dict[Job[Project], float] = {}

    def enlist(self, check: AnyCheck, job: Job[Project]) -> None:
        """Say that a job will run, so that the project's one run of its suite can serve it."""
        self._enlisted[job.project].append((check, job))

    def run(self, job: Job[Project]) -> Sequence[TestCase]:
        self.ran_tests.add(job)
        with job.supervisor.paused(), self._suite_locks.setdefault(job.project, threading.Lock()):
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

    def record_reads(self, stamps: Mapping[str, Sequence[int]]) -> None:
        covered = tuple(
            f"{folder}/" for folder in (self.context.work.root, self.context.store, self.context.temp)
        )
        root = f"{self.context.tree.root}/"
        self.context.read_inside.update(file.removeprefix(root) for file in stamps if file.startswith(root))
        self.context.reads |= {file: stamp for file, stamp in stamps.items() if not file.startswith(covered)}

    def with_reads(self, job: Job[Project], answer: Answer) -> Answer:
        if job not in self.ran_tests:
            return answer
        ran = {case.path for case in self.cases(job.project) if case.outcome in ("passed", "failed")}
        return replace(answer, reads=dict(self.context.reads), tests=tuple(sorted(ran)))

    @contextmanager
    def trial(
        self, job: Job[P], replaced: Mapping[str, bytes | None], *, may_hang: bool
    ) -> Iterator[Trial[P]]:
        self.ran_tests.add(job)
        slot = f"trial-{int(files.digest(job.project.language, job.project.root), 16) % TRIAL_SLOTS}"
        longest = self._longest_trial.get(job, 0)
        limit = round(PATIENCE * longest + SLACK) if may_hang and longest else math.inf
        with job.supervisor.paused(), ExitStack() as held:
            tree = held.enter_context(self.context.snapshot(self.context.altered(replaced), slot))
            there = self._elsewhere(tree, slot, held)
            project = type(job.project)(tree, job.project.root, job.project.settings)
            present = tuple(filter(tree.exists, job.files))
            asker = replace(job, project=project, files=present, change=None)

            def run(
                selected: Selection, instrument: Instrument = PLAIN, seconds: float = math.inf
            ) -> Sequence[TestCase]:
                runner, its_job = there.runner(asker)
                with suppress(Skip):  # it found no tests
                    return there._execute(runner, its_job, selected, instrument, min(limit, seconds))
                return ()

            yield Trial(project, run)
            self._longest_trial[job] = max(longest, there._longest_run)

    def runner(self, asker: Job[Project]) -> tuple[Runner[Project], Job[Project]]:
        """The project's test runner with a job for it, whether or not its checkpoint is part of this run."""
        project = asker.project
        for check, job in self._enlisted[project]:
            if isinstance(check, Runner):
                return check, job
        checks = [
            *self.context.checks(lambda _: [str(project.language)]),
            CommandSuite(self.context.config.commands),
        ]
        rivals = [c for c in checks if isinstance(c, Runner) and c.language == project.language]
        if not rivals:
            raise Unavailable(f"no plugin runs {project.language} tests")
        configured = self.context.config.checkpoints[rivals[0].checkpoint].tools.get(project.language)
        choice = tools.choose(rivals, project, configured)
        if choice.lack:
            raise choice.lack
        assert isinstance(choice.check, Runner)
        job = self._job(choice, project, asker.form, asker.files, asker.change, asker.supervisor, asker.links)
        return choice.check, job

    def _run_suite(self, asker: Job[Project]) -> Sequence[TestCase]:
        # Only the test and coverage checkpoints need more than the affected tests.
        runner, job = self.runner(replace(asker, form="fast"))
        selected, instrument = selection(job), Instrument()
        for meter, metered in self._enlisted[job.project]:
            if isinstance(meter, Meter):
                if metered.form == "full":
                    selected = selection(metered)
                try:
                    instrument = meter.instrument(metered)
                except Exception as error:  # the tests can still answer their own question
                    self._uninstrumented[metered] = error
        cases = self._execute(runner, job, selected, instrument)
        return cases if instrument == Instrument() else self._unmeasured(runner, job, selected, cases)

    def _unmeasured(
        self, runner: Runner[Project], job: Job[Project], selected: Selection, measured: Sequence[TestCase]
    ) -> Sequence[TestCase]:
        """The outcomes without coverage, if tests that failed under it pass then. It slows them down."""
        doubted = [case for case in measured if case.outcome == "failed" and not case.fails_unmeasured]
        if not doubted:
            return measured
        few = job.project.affected_tests(sorted({case.path for case in doubted}), None)
        # The few come first, since most failures are real. Passing among them may be a matter of order.
        is_fewer = few.chosen and (selected.everything or len(few.chosen) < len(selected.chosen))
        for attempt in (few, selected) if is_fewer else (selected,):
            try:
                repeat = replace(job, notes=[], gaps={}, is_repeat=True)
                cases = self._execute(runner, repeat, attempt, Instrument())
            except (Error, Skip):
                return measured
            passed = {case.id for case in cases if case.outcome == "passed"}
            if not (cleared := [case.id for case in doubted if case.id in passed]):
                return measured
        why = f"{cleared[0]} failed under coverage and passed without it, so the measurement is incomplete"
        for meter, metered in self._enlisted[job.project]:
            if isinstance(meter, Meter):
                self._uninstrumented[metered] = Unavailable(why)
        job.notes.append(f"{count(len(cleared), 'test')} passed only without coverage")
        return cases

    def _execute(
        self,
        runner: Runner[Project],
        job: Job[Project],
        selected: Selection,
        instrument: Instrument,
        limit: float = math.inf,
    ) -> Sequence[TestCase]:
        job = replace(job, supervisor=Supervisor(min(job.supervisor.seconds, limit), job.supervisor.parent))
        with self.context.turn_to_test(job.project.root):
            job.supervisor.start()
            started = time.monotonic()
            try:
                return runner.execute(job, selected, instrument)
            finally:
                self._longest_run = max(self._longest_run, time.monotonic() - started)
