"""The gate, end to end: change, plan, run, compare with the base, report."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from narness.gate import fix, guard, keeper, plan, runner, shards
from narness.gate.bench import Bench
from narness.gate.cache import Cache
from narness.gate.case import Case
from narness.gate.judge import Judge
from narness.gate.plan import Plan, Step
from narness.gate.registry import registry
from narness.gate.report import Part, Report, Result
from narness.gate.request import Request
from narness.gate.stillness import Stillness
from narness.gate.waivers import Waivers
from narness.model.check import Formatter
from narness.model.suite import Meter, Runner
from narness.system import recursion
from narness.system.errors import Error, Skip
from narness.system.process import Leash
from narness.system.watchdog import Watchdog


@dataclass(frozen=True)
class Hearing:
    """A case that is ready to be judged."""

    case: Case
    bench: Bench
    plan: Plan
    leash: Leash
    part: Part | None


class Disturbed(Exception):
    """Somebody wrote to what was being judged, so the findings may be about another version."""


@contextmanager
def prepare(request: Request) -> Iterator[Hearing]:
    with ExitStack() as held:
        case = Case(request, registry(), held)
        guarded = guard.examine(case)
        case.adopt_invariants()
        bench = Bench(case, case.tree, "change" if case.tree_id else "work", held)
        leash = Leash()
        if not keeper.current:  # a warm process outlives its caller, and runs no tests
            leash.watchdog = held.enter_context(closing(Watchdog(case.temp)))
        outline = plan.sketch(bench)  # even of nothing, so that a mistyped name is an error
        steps = plan.make(bench, outline, leash)
        if case.base and not case.touched:
            case.notes.append("nothing changed")
            steps = []
        steps, part = [*steps, guarded] if guarded else steps, None
        if request.shard:
            steps, part = shards.take(request.shard, case, outline, steps)
            if not steps:
                case.notes.append(part.idle_note)
        yield Hearing(case, bench, steps, leash, part)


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


def _after_fixing(report: Report, case: Case, watch: runner.Watcher) -> Report:
    # Formatting may undo the whole change, which must not turn the call into one about everything.
    since = case.base.id if case.base else None
    pinned = replace(case.request.scope, since=since, everything=not since)
    return replace(check(replace(case.request, fix=False, scope=pinned), watch), fixed=report.fixed)


def _judge(hearing: Hearing, watch: runner.Watcher) -> Report:
    """Formatters fix while the other checks run. If one changes a file, the report says only that."""
    case, bench = hearing.case, hearing.bench
    steps = [entry for entry in hearing.plan if isinstance(entry, Step)]
    if keeper.current and any(isinstance(step.check, Runner | Meter) for step in steps):
        raise keeper.Declined  # an edit's check would have to queue behind the tests
    cache, waivers = Cache(case), Waivers(case)
    scope = case.request.scope
    is_quick = case.request.moment == "edit" and scope.is_work_tree
    stillness = Stillness(case.work, case.touched if is_quick or case.tree_id else case.work.files)
    judge = Judge(bench, steps, cache, waivers)
    fixed: list[str] = []

    def result_of(step: Step) -> Result:
        if case.request.fix and isinstance(step.check, Formatter):
            fixed.extend(fix.apply(bench, step))
            for other in steps if fixed else ():
                if not (isinstance(other.check, Formatter) or other.job in bench.warmed):
                    other.job.leash.cancel()
        return step.result("skipped") if fixed else judge.result(step)

    with recursion.deep():
        results = runner.run(steps, result_of, hearing.leash, lambda *news: None if fixed else watch(*news))
    if keeper.current:
        keeper.current.trim()
    if fixed:
        return Report(base=None, fixed=tuple(sorted(fixed)))
    cache.close(stillness)
    if scope.subject == "index" and not stillness.of_index:
        raise Disturbed("the index changed during the check")
    if not (scope.is_work_tree or case.tree_id or stillness.of_files):
        raise Disturbed("the work tree changed during the check")
    return Report(
        base=case.base.id if case.base and case.work.head else None,
        results=tuple(results[entry] if isinstance(entry, Step) else entry for entry in hearing.plan),
        waivers=tuple(waivers.added()),
        notes=tuple(case.notes),
        shard=hearing.part,
    )
