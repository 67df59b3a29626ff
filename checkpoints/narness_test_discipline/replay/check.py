"""The check: run the base's tests on the changed source, and the changed tests on the base's."""

from collections.abc import Iterator, Mapping, Sequence

from narness.api import Error, Finding, Job, P, Skip, Test, Unavailable, count, some
from narness_test_discipline.base import DialectCheck
from narness_test_discipline.reading.pairing import pair
from narness_test_discipline.reading.written import defines, red, written_tests
from narness_test_discipline.replay.failure import follow
from narness_test_discipline.replay.runs import Runs
from narness_test_discipline.replay.verdicts import Inconclusive, Verdicts
from narness_test_discipline.replay.versions import Versions

MOST_ERRORS = 3


class Replay(DialectCheck[P]):
    tool = "replay"

    def plan(self, job: Job[P]) -> str:
        if job.form != "full":
            raise Skip("only the full form runs the base's tests")
        if job.change is None:
            raise Skip("there is no base whose tests could be replayed")
        versions = Versions(job, self.dialect)
        paths = [edit.path for edit in versions.test_edits if edit.path in job.change]
        if not paths:
            raise Skip("the tests and their settings are unchanged")
        # The gate replays all the same, since a new test can reach an old one through the source's state.
        if job.moment != "gate" and versions.only_adds_tests:
            raise Skip("tests were only added, so the base's are still there as they were")
        return "\n".join(["the base's tests, as far as these files can affect them", *paths])

    def run(self, job: Job[P]) -> list[Finding]:
        versions = Versions(job, self.dialect)
        runs = Runs(job, self.dialect, versions)
        written = written_tests(job, self.dialect.reader)
        try:
            runs.replay()
        except Error as error:
            # The base's settings may call for a package that the change has rightly dropped.
            kind = Unavailable if versions.dependencies_changed else Error
            raise kind(f"the base's tests could not be replayed: {error}") from None
        ran = sum(case.outcome in ("passed", "failed") for case in runs.replayed)
        job.notes.append(f"{count(ran, 'test')} of the base replayed")
        findings = list(self._judge(job, Verdicts(job, self.dialect, versions, runs, written), runs))
        findings = findings or list(_unproven(job, versions, runs, written))
        if runs.failures and not ran and not findings:
            raise Skip("; ".join(job.notes))
        return findings

    def _judge(self, job: Job[P], verdicts: Verdicts[P], runs: Runs[P]) -> Iterator[Finding]:
        change = job.whole_change
        # An edit that is out of scope, or that a merge brought in, is not this change's to answer for.
        foreign = [edit for path, edit in change.items() if path not in (job.change or ())]
        excused = {path for edit in foreign for path in (edit.path, edit.old_path)}
        failures = [case for case in runs.failures if case.path not in excused]
        pairs = pair(job, self.dialect.reader) if failures else []
        found: dict[tuple[str, str], Finding] = {}
        undecided: dict[str, str] = {}  # each test's error
        for case in failures:
            failure = follow(case, pairs, change, runs.replayed, runs.now)
            try:
                finding = verdicts.of(failure)
            except Inconclusive:
                undecided.setdefault(failure.name, failure.message)
                continue
            # One finding for all of a test's parameter cases, the gravest.
            if finding and ((case.path, case.name) not in found or finding.severity == "error"):
                found[case.path, case.name] = finding
        if undecided:
            job.notes.append(f"inconclusive, so left to the diff: {_misfits(undecided)}")
        yield from found.values()


def _misfits(errors: Mapping[str, str]) -> str:
    """Each error once, since one missing name can break every test."""
    tests: dict[str, list[str]] = {}
    for name, error in sorted(errors.items()):
        tests.setdefault(error, []).append(name)
    told = [
        f"{some(names)} no longer {'fit' if names[1:] else 'fits'} the source"
        + (f" ({error})" if error else "")
        for error, names in tests.items()
    ]
    rest = sum(map(len, list(tests.values())[MOST_ERRORS:]))
    return "; ".join([*told[:MOST_ERRORS], *([f"and {rest} more"] if rest else [])])


def _unproven(
    job: Job[P], versions: Versions[P], runs: Runs[P], written: Sequence[Test]
) -> Iterator[Finding]:
    project = job.project
    own = (
        edit for edit in versions.source_edits if project.owns(edit.path) and project.needs_tests(edit.path)
    )
    sources = [edit.path for edit in own if not versions.changes_only_types(edit)]
    if not (sources and written) or red(runs.on_old_source):
        return
    passed = [case for case in runs.on_old_source if case.outcome == "passed"]
    if all(any(defines(test, case) for case in passed) for test in written):
        first = written[0]
        which = first.name if len(written) == 1 else f"each of the {len(written)} new or changed tests"
        yield Finding(
            first.path,
            first.line,
            "change-unproven",
            why=f"{which} passes on the old source too, so no test proves the change to {sources[0]}",
            fix="add a test that fails without the change; a refactor needs none",
            end_line=first.end_line,
            severity="warning",
            about="change",
        )
