"""The gate, end to end: change, plan, run, compare with the base, report."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from narness.gate import fix, guard, keeper, plan, runner
from narness.gate.bench import Bench
from narness.gate.cache import Cache
from narness.gate.case import Case
from narness.gate.judge import Judge
from narness.gate.plan import Plan, Step
from narness.gate.registry import registry
from narness.gate.report import Report, Result
from narness.gate.request import Request
from narness.gate.waivers import Waivers
from narness.model.suite import Meter, Runner
from narness.system.errors import Skip
from narness.system.process import Leash


@dataclass(frozen=True)
class Hearing:
    """A case that is ready to be judged."""

    case: Case
    bench: Bench
    plan: Plan
    leash: Leash


@contextmanager
def prepare(request: Request) -> Iterator[Hearing]:
    with ExitStack() as held:
        case = Case(request, registry(), held)
        guarded = guard.examine(case)
        bench = Bench(case, case.tree, "change" if case.tree_id else "work", held)
        leash = Leash()
        steps = plan.make(bench, leash)  # even of nothing, so that a mistyped name is an error
        if case.base and not case.touched:
            case.notes.append("nothing changed")
            steps = []
        yield Hearing(case, bench, [*steps, guarded] if guarded else steps, leash)


def check(request: Request, watch: runner.Watcher = lambda step, result: None) -> Report:
    """Raises Error if there is no case to judge: bad usage, a bad configuration, a missing base."""
    started = time.monotonic()
    try:
        with prepare(request) as hearing:
            if keeper.current and any(_runs_tests(entry) for entry in hearing.plan):
                raise keeper.Declined  # an edit's check would have to queue behind them
            fixed = tuple(fix.apply(hearing.case, hearing.plan)) if request.fix else ()
            report = None if fixed else _judge(hearing, watch)
            # Formatting may undo the whole change, which must not turn the call into one about everything.
            pinned = (
                replace(request.scope, since=hearing.case.base.id) if hearing.case.base else request.scope
            )
            pinned = replace(pinned, everything=not hearing.case.base)
        report = report or replace(check(replace(request, fix=False, scope=pinned), watch), fixed=fixed)
    except Skip as reason:
        report = Report(base=None, notes=(str(reason),))
    return replace(report, seconds=time.monotonic() - started)


def _runs_tests(entry: Step | Result) -> bool:
    return isinstance(entry, Step) and isinstance(entry.check, Runner | Meter)


def _judge(hearing: Hearing, watch: runner.Watcher) -> Report:
    case = hearing.case
    steps = [entry for entry in hearing.plan if isinstance(entry, Step)]
    cache, waivers = Cache(case), Waivers(case)
    results = runner.run(steps, Judge(hearing.bench, steps, cache, waivers).result, hearing.leash, watch)
    cache.close()
    if keeper.current:
        keeper.current.trim()
    return Report(
        base=case.base.id if case.base and case.work.head else None,
        results=tuple(results[entry] if isinstance(entry, Step) else entry for entry in hearing.plan),
        waivers=tuple(waivers.added()),
        notes=tuple(case.notes),
    )
