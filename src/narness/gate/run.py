"""The gate, end to end: change, plan, run, compare with the base, report."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from narness.gate import config_changes, fix, plan, project_hooks, runner, shards, unchecked, warm_checkers
from narness.gate.baseline import LastCheck
from narness.gate.cache import Cache
from narness.gate.context import Context
from narness.gate.evaluator import Evaluator
from narness.gate.jobs import Jobs
from narness.gate.parse_failures import without_repeats
from narness.gate.plan import Plan, Step
from narness.gate.planned import PlannedRun
from narness.gate.registry import registry
from narness.gate.report import Report, Result
from narness.gate.request import Request
from narness.gate.reruns import Outcome, Reruns, breakage, suppressions
from narness.gate.reruns.settings import BaseSettings, without_superseded_warnings
from narness.gate.tools import Choice
from narness.gate.waivers import Waivers
from narness.gate.writes import WriteDetector
from narness.model.check import Formatter
from narness.model.suite import Meter, Runner
from narness.system import recursion
from narness.system.errors import Error, Skip
from narness.system.process import Supervisor
from narness.system.watchdog import Watchdog


class Disturbed(Exception):
    """Somebody wrote to what was being judged, so the findings may be about another version."""


@contextmanager
def prepare(request: Request) -> Iterator[PlannedRun]:
    with ExitStack() as held:
        context = Context(request, registry(), held)
        waivers = Waivers(context)
        weakenings = config_changes.examine(context, waivers)
        context.add_plugin_invariants()
        jobs = Jobs(context, context.tree, context.slot, held)
        supervisor = Supervisor()
        if not warm_checkers.current:  # a warm process outlives its caller, and runs no tests
            supervisor.watchdog = held.enter_context(closing(Watchdog(context.temp)))
        outline = plan.outline_of(jobs)  # even of nothing, so that a mistyped name is an error
        steps = plan.make(jobs, outline, supervisor)
        if context.base and not context.touched:
            context.notes.append("nothing changed")
            steps = []
        steps = [*steps, *_project_hooks(jobs, outline, supervisor)]
        whole: Plan = [*steps, *filter(None, [weakenings]), *_with_base_settings(jobs, outline, supervisor)]
        own, part = shards.take(request.shard, context, outline, whole) if request.shard else (whole, None)
        if part and not own:
            context.notes.append(part.idle_note)
        elsewhere = [entry for place, entry in enumerate(whole) if part and place not in part.places]
        yield PlannedRun(context, jobs, outline, own, elsewhere, supervisor, waivers, part)


def check(request: Request, watch: runner.Watcher = lambda step, result: None) -> Report:
    """Raises Error if the run cannot start: bad usage, a bad configuration, a missing base."""
    if project_hooks.INSIDE in os.environ:
        return Report(base=None, notes=("narness itself is running this hook, so nothing is checked again",))
    started = time.monotonic()
    try:
        with prepare(request) as planned:
            report = _judge(planned, watch)
    except Skip as reason:
        report = Report(base=None, notes=(str(reason),))
    except Disturbed as cause:
        if request.isolated:
            raise Error(f"{cause} again, so nothing was decided: run this once more") from None
        report = check(replace(request, isolated=True), watch)
        report = replace(report, notes=(*report.notes, f"{cause}, so the checks ran again on a copy"))
    else:
        report = _after_fixing(report, planned.context, watch) if report.fixed else report
    return replace(report, seconds=time.monotonic() - started)


def _project_hooks(jobs: Jobs, outline: plan.Outline, supervisor: Supervisor) -> Iterator[Step]:
    if jobs.context.request.moment != "edit" and project_hooks.are_due(jobs.context, outline.forms):
        from narness.gate.project_hooks.check import ProjectHooks

        check = ProjectHooks(jobs.context, outline)
        choice = Choice(check, check.locate(outline.shares[-1].project), f"named in {project_hooks.CONFIG}")
        yield _on_whole_repository(choice, jobs, outline, supervisor)


def _with_base_settings(jobs: Jobs, outline: plan.Outline, supervisor: Supervisor) -> Iterator[Step]:
    check = BaseSettings(Reruns(jobs.context, _rerun), outline)
    if check.is_needed and jobs.context.config.checkpoints[check.checkpoint].enabled is not False:
        yield _on_whole_repository(Choice(check, None, "the settings changed"), jobs, outline, supervisor)


def _on_whole_repository(choice: Choice, jobs: Jobs, outline: plan.Outline, parent: Supervisor) -> Step:
    share, supervisor = outline.shares[-1], Supervisor(parent=parent)
    job = jobs.job(choice, share.project, "full", share.files, share.change, supervisor, share.links)
    return Step(choice, job, choice.check.plan(job))


def _after_fixing(report: Report, context: Context, watch: runner.Watcher) -> Report:
    # Formatting may undo the whole change, which must not turn the call into one about everything.
    since = context.base.id if context.base else None
    pinned = replace(context.request.scope, since=since, everything=not since)
    return replace(check(replace(context.request, fix=False, scope=pinned), watch), fixed=report.fixed)


def _judge(planned: PlannedRun, watch: runner.Watcher) -> Report:
    context, request = planned.context, planned.context.request
    results, fixed = _results(planned, watch)
    if fixed:
        return Report(base=None, fixed=tuple(sorted(fixed)))
    gaps = unchecked.find(planned, results)
    results = without_repeats(without_superseded_warnings(results))
    # If none of the project's hooks ran, only the gaps are reported.
    results = [each for each in results if (each.tool, each.status) != (project_hooks.TOOL, "skipped")]
    if context.base and not request.mid_edit:
        reruns = Reruns(context, _rerun)
        results = suppressions.explain(reruns, results, planned.outline.forms)
        results += _breakage(planned, reruns, results) if request.agent else ()
    return Report(
        base=context.base.id if context.base and context.work.head else None,
        results=tuple(results),
        waivers=tuple(planned.waivers.added()),
        notes=tuple(context.notes),
        shard=planned.part,
        unchecked=tuple(gaps),
        strict=request.strict or context.config.strict,
    )


def _rerun(request: Request) -> Outcome:
    with prepare(request) as planned:
        results, _ = _results(planned, lambda step, result: None)
        cases = (
            case for share in planned.outline.shares for case in planned.jobs.suites.cases(share.project)
        )
        return Outcome(results, {case.id for case in cases if case.outcome == "passed"})


def _breakage(planned: PlannedRun, reruns: Reruns, results: Sequence[Result]) -> Iterator[Result]:
    """An error never blocks an agent, so one that its change caused becomes a finding, which does."""
    if found := [each for each in breakage.findings(reruns, results) if not planned.waivers.covers(each)]:
        yield Result(config_changes.CHECKPOINT, "full", None, ".", "gate", "failed", findings=tuple(found))


def _results(planned: PlannedRun, watch: runner.Watcher) -> tuple[list[Result], list[str]]:
    """One for each entry of the plan, unless a formatter changed files: then only those count."""
    context, jobs, scope = planned.context, planned.jobs, planned.context.request.scope
    steps = [entry for entry in planned.plan if isinstance(entry, Step)]
    if (
        warm_checkers.current
        and not scope.tree
        and any(isinstance(s.check, Runner | Meter | LastCheck) for s in steps)
    ):
        raise warm_checkers.Declined  # an edit's check would have to queue behind the tests
    is_quick = context.request.moment == "edit" and scope.is_work_tree
    writes = WriteDetector(
        context.work, context.touched if is_quick or context.tree_id else context.work.files
    )
    cache = Cache(context, jobs.inputs)
    judge = Evaluator(jobs, steps, cache, planned.waivers)
    fixed: list[str] = []
    fixes = fix.Fixes(jobs)

    def result_of(step: Step) -> Result:
        if context.request.fix and isinstance(step.check, Formatter):  # while the other checks run
            fixed.extend(fixes.apply(step))
            for other in steps if fixed else ():
                if not (isinstance(other.check, Formatter) or other.job in jobs.warm.warmed):
                    other.job.supervisor.cancel()
        return step.result("skipped") if fixed else judge.result(step)

    def run(chosen: Sequence[Step]) -> dict[Step, Result]:
        with recursion.deep():
            return runner.run(
                chosen, result_of, planned.supervisor, lambda *news: None if fixed else watch(*news)
            )

    results = run([step for step in steps if not isinstance(step.check, LastCheck)])
    if context.request.fix and project_hooks.are_due(context, planned.outline.forms):
        from narness.gate.project_hooks import fixing

        fixed += [path for path in fixing.apply(context, steps, planned.supervisor) if path not in fixed]
    for step in steps:
        if isinstance(step.check, LastCheck):
            step.check.by_step = dict(results)
            step.check.results = [*results.values(), *(r for r in planned.plan if isinstance(r, Result))]
            results |= run([step])
    if warm_checkers.current:
        warm_checkers.current.trim()
    if fixed:
        return [], fixed
    cache.close(writes)
    jobs.close(writes)
    if scope.subject == "index" and not writes.index_is_unchanged:
        raise Disturbed("the index changed during the check")
    if not (scope.is_work_tree or context.tree_id or writes.files_are_unchanged):
        raise Disturbed("the work tree changed during the check")
    return [results[entry] if isinstance(entry, Step) else entry for entry in planned.plan], []
