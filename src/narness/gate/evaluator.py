"""From one step to its result: ask the check, then set aside what is waived, out of scope or not new."""

import time
from collections.abc import Sequence
from dataclasses import replace

from narness.gate import matching, runner
from narness.gate.asking import Answer, sanitized
from narness.gate.baseline import Baseline, LastCheck
from narness.gate.cache import Cache
from narness.gate.jobs import Jobs
from narness.gate.plan import Step, status_of_failure
from narness.gate.registry import describe
from narness.gate.report import Details, Result
from narness.gate.waivers import Waivers
from narness.model.finding import Finding
from narness.system.errors import Skip, Unavailable


class Evaluator:
    def __init__(self, jobs: Jobs, steps: Sequence[Step], cache: Cache, waivers: Waivers) -> None:
        self.context = jobs.context
        self._jobs = jobs
        self._cache = cache
        self._waivers = waivers
        checks = [step.check for step in steps]
        self._baselines = [Baseline(self.context, base, checks, cache) for base in self.context.bases]

    def result(self, step: Step) -> Result:
        started = time.monotonic()
        try:
            answer, cached = self._answer(step)
            result = replace(self._compared(step, answer), cached=cached)
            result = step.check.condensed(result) if isinstance(step.check, LastCheck) else result
        except BaseException as error:  # a plugin may even call sys.exit()
            status, reason = status_of_failure(error, step.job.options)
            details = Details(isinstance(error, Unavailable), dict(step.job.gaps))
            result = step.result(status, reason=sanitized(reason, self.context.tree), details=details)
        return replace(result, seconds=time.monotonic() - started)

    def _answer(self, step: Step) -> tuple[Answer, bool]:
        context, job = self.context, step.job
        at_gate = context.request.moment == "gate"
        key = None
        if not context.request.mid_edit:  # there, the tree is new every time
            version = (context.tree_id or context.work.key, [base.id for base in context.bases])
            key = self._cache.key(step, version, job.files, sorted(job.change or ()), at_gate)
        if answer := self._cache.get(key, step.check.lifetime):
            return answer, True
        answer = self._jobs.ask(step.check, job)
        # A run of tests is not cached if it failed, which may be chance, nor at the gate moment.
        failed = [
            each for each in self._jobs.suites.cases(job.project) if each.outcome in ("failed", "broken")
        ]
        is_red = failed or any(each.severity == "error" for each in answer.findings)
        if job not in self._jobs.suites.ran_tests or not (at_gate or is_red):
            self._cache.offer(key, answer)
        return answer, False

    def _compared(self, step: Step, answer: Answer) -> Result:
        notes = [*answer.notes, *(f"it was held up, {lock}" for lock in runner.long_waits(step))]
        findings = [each for each in answer.findings if self._is_in_scope(each, step)]
        waived = {index for index, each in enumerate(findings) if self._waivers.covers(each)}
        existing = self._existing(step, findings, waived, notes)
        new = [
            self._waivers.explained(each)
            for i, each in enumerate(findings)
            if i not in waived and i not in existing
        ]
        failed = any(each.severity == "error" for each in new)
        if (
            self.context.tree_id
            and not self.context.request.scope.is_work_tree
            and any(e.about == "test" for e in new)
        ):
            notes.append(self._how_to_rerun())
        result = step.result(
            "failed" if failed else "passed",
            reason="; ".join(notes) or None,
            existing=len(existing),
            waived=len(waived - existing),
            findings=tuple(new),
            details=Details(gaps=answer.gaps, read=answer.read, tests=answer.tests),
        )
        if not failed and (stop := next((each for each in answer.findings if each.fatal), None)):
            reason = (
                f"{step.check.tool} stops at {stop.path}:{stop.line}, so the rest is unchecked: {stop.why}"
            )
            return replace(result, status="error", reason=reason)
        return result

    def _how_to_rerun(self) -> str:
        if commit := self.context.request.scope.commit:
            return f"the tests ran on {commit[:12]}: check that out to rerun them"
        if self.context.request.scope.subject == "index":
            return (
                "the tests ran on what is staged; to rerun them on that: narness check --staged --only test"
            )
        return "the tests ran without the untracked files"

    def _is_in_scope(self, finding: Finding, step: Step) -> bool:
        context, path = self.context, finding.path
        if finding.about == "test" or context.in_scope(path):
            return True
        if context.excluded(path) or not context.base:
            return False
        # Outside the named paths, a new finding is their doing unless another edit wrote its line.
        # The fast form looks there only for what they break.
        edit = context.base.edits.get(path)
        return step.job.form == "fast" or finding.fatal or not (edit and finding.line in edit.lines)

    def _existing(
        self, step: Step, findings: Sequence[Finding], waived: set[int], notes: list[str]
    ) -> set[int]:
        excusable = ("code", "test") if self.context.request.agent else ("code",)
        indexes = [index for index, each in enumerate(findings) if each.about in excusable]
        compared = [findings[index] for index in indexes]
        new = set(range(len(indexes)))
        for baseline in self._baselines:
            if all(indexes[n] in waived for n in new):
                break
            try:
                at_base = baseline.findings(step, compared)
            except Exception as error:
                cause = str(error) if isinstance(error, Skip) else describe(error)
                notes.append(f"the base could not be checked, so every finding counts as new: {cause}")
                continue
            new &= matching.unmatched(compared, at_base, baseline.base.edits, self.context.tree)
            if new and any(each.fatal for each in at_base):
                notes.append("the base could not be checked to the end, so an old finding may count as new")
        return {index for n, index in enumerate(indexes) if n not in new}
