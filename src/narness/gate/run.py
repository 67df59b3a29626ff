"""The gate, end to end: change, plan, run, compare with the base, report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from narness.gate import fix, guard, keeper, plan, runner, shards, unchecked
from narness.gate.bench import Bench
from narness.gate.cache import Cache
from narness.gate.case import Case
from narness.gate.hearing import Hearing
from narness.gate.judge import Judge
from narness.gate.plan import Plan, Step
from narness.gate.registry import registry
from narness.gate.report import Report, Result
from narness.gate.request import Request
from narness.gate.reruns import Outcome, Reruns, breakage, suppressions
from narness.gate.reruns.settings import BaseSettings
from narness.gate.stillness import Stillness
from narness.gate.tools import Choice
from narness.gate.waivers import Waivers
from narness.model.check import Formatter
from narness.model.suite import Meter, Runner
from narness.system import recursion
from narness.system.errors import Error, Skip
from narness.system.process import Leash
from narness.system.watchdog import Watchdog


class Disturbed(Exception):
    """Somebody wrote to what was being judged, so the findings may be about another version."""


@contextmanager
def prepare(request: Request) -> Iterator[Hearing]:
    with ExitStack() as held:
        case = Case(request, registry(), held)
        waivers = Waivers(case)
        guarded = guard.examine(case, waivers)
        case.adopt_invariants()
        bench = Bench(case, case.tree, case.slot, held)
        leash = Leash()
        if not keeper.current:  # a warm process outlives its caller, and runs no tests
            leash.watchdog = held.enter_context(closing(Watchdog(case.temp)))
        outline = plan.sketch(bench)  # even of nothing, so that a mistyped name is an error
        steps = plan.make(bench, outline, leash)
        if case.base and not case.touched:
            case.notes.append("nothing changed")
            steps = []
        whole: Plan = [*steps, *filter(None, [guarded]), *_with_base_settings(bench, outline, leash)]
        own, part = shards.take(request.shard, case, outline, whole) if request.shard else (whole, None)
        if part and not own:
            case.notes.append(part.idle_note)
        elsewhere = [entry for place, entry in enumerate(whole) if part and place not in part.places]
        yield Hearing(case, bench, outline, own, elsewhere, leash, waivers, part)


def check(request: Request, watch: runner.Watcher = lambda step, result: None) -> Report:
    """Raises Error if there is no case to judge: bad usage, a bad configuration, a missing base."""
    started = time.monotonic()
    try:
        with prepare(request) as hearing:
            report = _judge(hearing, watch)
    except Skip as reason:
        report = Report(base=None, notes=(str(reason),))
    except Disturbed as cause:
        if request.isolated:
            raise Error(f"{cause} again, so nothing was decided: run this once more") from None
        report = check(replace(request, isolated=True), watch)
        report = replace(report, notes=(*report.notes, f"{cause}, so the checks ran again on a copy"))
    else:
        report = _after_fixing(report, hearing.case, watch) if report.fixed else report
    return replace(report, seconds=time.monotonic() - started)


def _with_base_settings(bench: Bench, outline: plan.Outline, leash: Leash) -> Iterator[Step]:
    check = BaseSettings(Reruns(bench.case, _rerun), outline)
    if check.is_needed and bench.case.config.checkpoints[check.checkpoint].enabled is not False:
        share, choice = outline.shares[-1], Choice(check, None, "the settings changed")
        job = bench.job(choice, share.project, "full", share.files, share.change, Leash(parent=leash))
        yield Step(choice, job, check.plan(job))


def _after_fixing(report: Report, case: Case, watch: runner.Watcher) -> Report:
    # Formatting may undo the whole change, which must not turn the call into one about everything.
    since = case.base.id if case.base else None
    pinned = replace(case.request.scope, since=since, everything=not since)
    return replace(check(replace(case.request, fix=False, scope=pinned), watch), fixed=report.fixed)


def _judge(hearing: Hearing, watch: runner.Watcher) -> Report:
    case, request = hearing.case, hearing.case.request
    results, fixed = _results(hearing, watch)
    if fixed:
        return Report(base=None, fixed=tuple(sorted(fixed)))
    gaps = unchecked.find(hearing, results)
    if case.base and not request.mid_edit:
        reruns = Reruns(case, _rerun)
        results = suppressions.explain(reruns, results, hearing.outline.forms)
        results += _breakage(hearing, reruns, results) if request.agent else ()
    return Report(
        base=case.base.id if case.base and case.work.head else None,
        results=tuple(results),
        waivers=tuple(hearing.waivers.added()),
        notes=tuple(case.notes),
        shard=hearing.part,
        unchecked=tuple(gaps),
        strict=request.strict or case.config.strict,
    )


def _rerun(request: Request) -> Outcome:
    with prepare(request) as hearing:
        results, _ = _results(hearing, lambda step, result: None)
        cases = (case for share in hearing.outline.shares for case in hearing.bench.cases(share.project))
        return Outcome(results, {case.id for case in cases if case.outcome == "passed"})


def _breakage(hearing: Hearing, reruns: Reruns, results: Sequence[Result]) -> Iterator[Result]:
    """An error tells only the person. This holds the agent too."""
    if found := [each for each in breakage.findings(reruns, results) if not hearing.waivers.covers(each)]:
        yield Result(guard.CHECKPOINT, "full", None, ".", "gate", "failed", findings=tuple(found))


def _results(hearing: Hearing, watch: runner.Watcher) -> tuple[list[Result], list[str]]:
    """One for each entry of the plan, unless a formatter changed files: then only those count."""
    case, bench, scope = hearing.case, hearing.bench, hearing.case.request.scope
    steps = [entry for entry in hearing.plan if isinstance(entry, Step)]
    if (
        keeper.current
        and not scope.tree
        and any(isinstance(s.check, Runner | Meter | BaseSettings) for s in steps)
    ):
        raise keeper.Declined  # an edit's check would have to queue behind the tests
    is_quick = case.request.moment == "edit" and scope.is_work_tree
    stillness = Stillness(case.work, case.touched if is_quick or case.tree_id else case.work.files)
    cache = Cache(case)
    judge = Judge(bench, steps, cache, hearing.waivers)
    fixed: list[str] = []

    def result_of(step: Step) -> Result:
        if case.request.fix and isinstance(step.check, Formatter):  # while the other checks run
            fixed.extend(fix.apply(bench, step))
            for other in steps if fixed else ():
                if not (isinstance(other.check, Formatter) or other.job in bench.warmed):
                    other.job.leash.cancel()
        return step.result("skipped") if fixed else judge.result(step)

    def run(chosen: Sequence[Step]) -> dict[Step, Result]:
        with recursion.deep():
            return runner.run(chosen, result_of, hearing.leash, lambda *news: None if fixed else watch(*news))

    results = run([step for step in steps if not isinstance(step.check, BaseSettings)])
    for step in steps:
        if isinstance(step.check, BaseSettings):
            step.check.actual = [
                *results.values(),
                *(each for each in hearing.plan if isinstance(each, Result)),
            ]
            results |= run([step])
    if keeper.current:
        keeper.current.trim()
    if fixed:
        return [], fixed
    cache.close(stillness)
    if scope.subject == "index" and not stillness.of_index:
        raise Disturbed("the index changed during the check")
    if not (scope.is_work_tree or case.tree_id or stillness.of_files):
        raise Disturbed("the work tree changed during the check")
    return [results[entry] if isinstance(entry, Step) else entry for entry in hearing.plan], []
