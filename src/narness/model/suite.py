"""Running tests. A Runner and a Meter work on one run of the suite, without knowing each other."""

from collections.abc import Iterable, Iterator, Sequence
from weakref import WeakKeyDictionary

from narness.model.check import Check, P
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.outcomes import Instrument, TestCase
from narness.model.project import Project, Selection
from narness.system.display import count
from narness.system.errors import Skip

FULL = Selection(everything="the full form")

_selections: WeakKeyDictionary[Job[Project], Selection] = WeakKeyDictionary()


def selection(job: Job[Project]) -> Selection:
    """The tests that a job's form calls for."""
    if job.form == "full":
        return FULL
    if job not in _selections:
        _selections[job] = job.project.affected_tests(job.touched, job.change)
    return _selections[job]


def described(selected: Selection) -> str:
    if selected.everything:
        return f"the whole suite: {selected.everything}"
    return "\n".join(["the affected tests", *(f"{test}: {reason}" for test, reason in selected.chosen)])


def failures(cases: Iterable[TestCase]) -> Iterator[Finding]:
    for case in cases:
        if case.outcome == "failed":
            why = f"{case.id} failed: {case.message}"
            fix = f"change the code until the test passes; rerun it with: {case.rerun}"
            yield Finding(case.path, case.line, "test-failed", why, fix, about="test", identity=case.id)
        elif case.outcome == "broken":
            why = f"{case.id} cannot be loaded: {case.message}"
            fix = f"mend the import or build error, then run: {case.rerun}"
            yield Finding(case.path, case.line, "test-broken", why, fix, about="test", identity=case.id)


class Runner(Check[P]):
    """The test checkpoint for one test framework."""

    checkpoint = "test"
    needs_build = True

    def execute(self, job: Job[P], selected: Selection, instrument: Instrument) -> Sequence[TestCase]:
        """Run the selected tests of `job.tier`. Raise Error without a report, and Skip without tests."""
        raise NotImplementedError

    def reads(self, job: Job[P]) -> Iterable[str]:
        """Only the tests themselves, unless a subclass knows what they import."""
        return filter(job.project.is_test, job.sources)

    def plan(self, job: Job[P]) -> str:
        selected = selection(job)
        if not selected:
            raise Skip("the change can affect no test")
        return described(selected)

    def run(self, job: Job[P]) -> Iterable[Finding]:
        cases = job.suite()
        if all(case.outcome == "skipped" for case in cases):
            job.pass_over(
                sorted({case.path for case in cases})[:1], "every test was skipped; provide what they need"
            )
            raise Skip(f"no test ran: {len(cases):,} skipped")
        ran = sum(case.outcome in ("passed", "failed") for case in cases)
        if not ran:  # which is no new finding if the base is as broken
            broken = next(case for case in cases if case.outcome == "broken")
            job.pass_over([broken.path], f"no test ran, since it cannot be loaded; see why: {broken.rerun}")
        reused = sum(case.reused and case.outcome == "passed" for case in cases)
        spared = f", and {reused:,} unaffected since they passed" if reused else ""
        job.notes.append(f"{count(ran - reused, 'test')} run{spared}")
        yield from failures(cases)


class Meter(Check[P]):
    """The coverage checkpoint for one tool. Its `run` calls `job.suite()`, then reads what was recorded."""

    checkpoint = "coverage"
    needs_build = True

    def instrument(self, job: Job[P]) -> Instrument:
        """Called once, before the suite runs."""
        raise NotImplementedError
