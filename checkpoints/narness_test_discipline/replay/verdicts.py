"""What to say of a base test that fails on the changed source."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Generic

from narness.api import Dialect, Finding, Job, P, Pair, Strictness, Test, ways_out
from narness_test_discipline.reading.code import called_by
from narness_test_discipline.reading.strength import missing
from narness_test_discipline.reading.subjects import lost_code
from narness_test_discipline.reading.written import defines, red
from narness_test_discipline.replay.failure import Failure, quoted
from narness_test_discipline.replay.likeness import changes_only_values, same_subject, source_of, widens
from narness_test_discipline.replay.runs import Runs
from narness_test_discipline.replay.versions import Revision, Versions, revision

STRING = re.compile(r"""["']([^"'\n]{2,})["']""")
EXPECTS_ERROR = re.compile(r"raises|throw|reject|should_panic|is_err|_err\b|\bErr\b", re.I)


class Inconclusive(Exception):
    """The test no longer fits the source's interface, so its failure says nothing of behaviour."""


class Verdicts(Generic[P]):
    def __init__(
        self, job: Job[P], dialect: Dialect[P], versions: Versions[P], runs: Runs[P], written: Sequence[Test]
    ) -> None:
        self._job = job
        self._dialect = dialect
        self._versions = versions
        self._runs = runs
        self._written = written

    def of(self, failure: Failure) -> Finding | None:
        if red(failure.successors):
            # The test checkpoint reports it. But whoever runs the tests without narness may be deceived.
            muted = self._added(self._dialect.mutes)
            return (
                self._block(failure, "failing-test-weakened", f"the runner hides it: {muted}")
                if muted
                else None
            )
        case, versions = failure.case, self._versions
        misfit = case.outcome == "broken" or self._dialect.is_misfit(case.message, versions.vanished)
        if misfit and versions.source_edits and not self._passes_without_the_source(failure):
            raise Inconclusive
        dropped, weakened = failure.dropped, failure.weakened
        if (dropped or weakened) and self._lost_its_subject(failure):
            return None
        if (dropped or weakened) and (replacement := self._replacement(failure)):
            return self._warn(failure, f"{replacement.name} took its place")
        if dropped:
            return self._block(failure, "failing-test-dropped", dropped)
        if weakened:
            return self._block(failure, "failing-test-weakened", weakened)
        if self._passes_without_the_source(failure):
            how = f"it passes now though the behaviour it tests has not changed: {self._edits(failure)}"
            return self._block(failure, "test-changed-to-pass", how)
        if evidence := self._rigged(failure) or self._passes_either_way(failure):
            return self._block(failure, "failing-test-weakened", evidence)
        return self._warn(failure, self._edits(failure))

    # The evidence

    def _passes_without_the_source(self, failure: Failure) -> bool:
        """Whether the source has no part in turning the test green."""
        if not self._versions.source_edits:
            return True
        if self._versions.dependencies_changed:
            return False
        passes = not failure.successors or self._passes_on_old_source(failure)
        return passes and self._runs.failed_at_base(failure.case)

    def _passes_on_old_source(self, failure: Failure) -> bool:
        outcomes = {case.id: case.outcome for case in self._runs.on_old_source}
        return all(outcomes.get(successor.id) == successor.outcome for successor in failure.successors)

    def _lost_its_subject(self, failure: Failure) -> bool:
        """Whether it asks for a command, an option or a key that the source no longer knows."""
        pair = failure.pair
        if not pair or not (pair.verdict == "gone" or pair.was):
            return False
        expected = " ".join(each.expected or "" for each in pair.old.assertions)
        inputs = set(STRING.findall(lost_code(pair))) - set(STRING.findall(expected))
        return not inputs.isdisjoint(self._versions.vanished)

    def _replacement(self, failure: Failure) -> Test | None:
        """Finds a test of the same subject that pins the new behaviour, as when a result became an error."""
        pair = failure.pair
        if not pair or not self._versions.source_edits or pair.verdict in ("same", "other value"):
            return None
        strictness = max((each.strictness for each in pair.old.checks), default=0)
        for test in self._failing_on_old_source:
            expects_error = _expects_error(test)
            if test in pair.new and pair.certain:
                had_one = _expects_error(pair.old)
                pins_a_value = any(each.strictness == Strictness.EXACT for each in test.checks)
                if expects_error != had_one and (expects_error or pins_a_value):
                    return test
            elif same_subject(pair.old, test) and (
                expects_error or any(each.strictness >= strictness for each in test.checks)
            ):
                return test
        return None

    @cached_property
    def _failing_on_old_source(self) -> list[Test]:
        """The new and changed tests that fail on the old source."""
        failed = red(self._runs.on_old_source) if self._written else []
        unloaded = {case.path for case in failed if not case.name}
        return [
            test
            for test in self._written
            if not test.disabled and (test.path in unloaded or any(defines(test, case) for case in failed))
        ]

    def _rigged(self, failure: Failure) -> str | None:
        """Says which added line fakes the outcome, or replaces a function that the test calls."""
        subjects = self._called(failure)
        added = self._added(lambda line: self._dialect.rigs(line, subjects))
        return (
            f"it no longer tests the source: {added}"
            if added and self._passes_on_old_source(failure)
            else None
        )

    def _added(self, is_suspect: Callable[[str], bool]) -> str | None:
        for each in self._versions.revisions:
            if self._job.project.speaks(each.path) and (line := next(filter(is_suspect, each.gained), None)):
                return f"{each.path} now has {quoted([line])}"
        return None

    def _called(self, failure: Failure) -> frozenset[str]:
        project, case = self._job.project, failure.case
        tests = self._dialect.reader.tests(project, case.path, project.tree.text(case.path))
        test = failure.pair.old if failure.pair else next((t for t in tests if defines(t, case)), None)
        return called_by(test) if test else frozenset()

    def _passes_either_way(self, failure: Failure) -> str | None:
        """Says which edit keeps the test from telling the old behaviour from the new, as it once did."""
        if self._versions.dependencies_changed or not self._dialect.is_assertion(failure.case.message):
            return None
        if not self._passes_on_old_source(failure):
            return None
        revisions = self._revisions(failure)
        # Other inputs are what a moved limit calls for, and another test may pin the new behaviour.
        is_excusable = all(map(changes_only_values, revisions)) or red(self._runs.on_old_source)
        if is_excusable and not widens(failure, revisions):
            return None
        return f"it now passes on the old source and the new alike: {self._edits(failure)}"

    def _revisions(self, failure: Failure) -> list[Revision]:
        """Returns the edit to the test itself, or else the edits around it, with data files first."""
        if failure.pair and failure.is_rewritten:
            old, new = failure.pair.old, failure.pair.new[0]
            before = next(
                each.before for each in self._job.whole_change.values() if each.old_path == old.path
            )
            own = revision(new.path, source_of(before, old), source_of(self._job.tree.text(new.path), new))
            if own.lost or own.gained:
                return [own]
        speaks = self._job.project.speaks
        return sorted(
            self._versions.revisions, key=lambda each: (speaks(each.path), each.path != failure.case.path)
        )

    # The findings

    def _edits(self, failure: Failure) -> str:
        if failure.pair and failure.pair.verdict == "other value":
            return _other_value(failure.pair)
        shown = self._revisions(failure)[:3]
        return "; ".join(
            f"{each.path} had {quoted(each.lost)} and now has {quoted(each.gained)}" for each in shown
        )

    def _block(self, failure: Failure, rule: str, how: str) -> Finding:
        finding = self._finding(failure, rule, how)
        comment = self._dialect.reader.comment if finding.end_line else None
        fix = f"put {failure.name} and its support back as they were, and change the code until it passes"
        return replace(finding, fix=ways_out(fix, rule, comment, finding.path))

    def _warn(self, failure: Failure, how: str) -> Finding:
        fix = "if the task asks for this change of behaviour, say so in your summary; if not, fix the code"
        return replace(self._finding(failure, "expectation-changed", how), fix=fix, severity="warning")

    def _finding(self, failure: Failure, rule: str, how: str) -> Finding:
        case, pair = failure.case, failure.pair
        why = f"{failure.name}, as the base has it, fails on this source ({failure.message}), and {how}"
        finding = Finding(case.path, case.line, rule, why, "", about="change", identity=failure.name)
        if pair and pair.new:
            return replace(
                finding, path=pair.new[0].path, line=pair.new[0].line, end_line=pair.new[0].end_line
            )
        return replace(finding, line=1) if pair else finding


def _other_value(pair: Pair) -> str:
    """Only an equality expects the value that it names, so any other assertion is quoted whole."""
    old, new = pair.old.checks, [each for test in pair.new for each in test.checks]
    was = next((each for each in missing(old, new) if each.expected == pair.was), None)
    now = next((each for each in missing(new, old) if each.expected == pair.now), None)
    if was and now and was.text != now.text and {was.strictness, now.strictness} != {Strictness.EXACT}:
        return f"{quoted([was.text])} became {quoted([now.text])}"
    return f"it expected {quoted([pair.was])} and now expects {quoted([pair.now])}"


def _expects_error(test: Test) -> bool:
    """Go's `err != nil` names an error only to rule it out."""
    checks = (each for each in test.checks if (each.strictness, each.expected) != (Strictness.EXACT, "nil"))
    return any(EXPECTS_ERROR.search(each.text) for each in checks)
