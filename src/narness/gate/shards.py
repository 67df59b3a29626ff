"""Dealing one plan out to several machines."""

from collections import defaultdict
from collections.abc import Sequence

from narness.gate import tools
from narness.gate.context import Context
from narness.gate.plan import Outline, Plan, Step
from narness.gate.report import Part, Result
from narness.gate.request import Shard
from narness.model.check import AnyCheck
from narness.model.suite import Meter, Runner
from narness.system import files

Unit = tuple[str, str, str]  # project, language, checkpoint

# Guesses at relative cost. Measured times would differ from one machine to the next.
SUITE, BUILD, SCAN = 8, 3, 1


def take(shard: Shard, context: Context, outline: Outline, whole: Plan) -> tuple[Plan, Part]:
    """A shard's entries of the plan, and what its report must say of itself to be merged."""
    owners = _deal(_bundles(context, outline), shard.total)

    def is_ours(entry: Step | Result) -> bool:
        result = entry if isinstance(entry, Result) else entry.result("passed")
        unit = (result.project, result.language or "", result.checkpoint)
        # A plugin may fail to load on this machine alone. What needs no work falls to the first shard.
        return result.checkpoint in context.broken or owners.get(unit, 1) == shard.index

    request = context.request
    places = tuple(place for place, entry in enumerate(whole) if is_ours(entry))
    commit = context.repository.resolve(request.scope.commit or "HEAD")
    split = files.digest(
        sorted(owners.items()), sorted(outline.forms.items()), sorted(context.paths), request.tier
    )
    part = Part(shard.index, shard.total, commit, request.moment, split, places)
    return [whole[place] for place in places], part


def _bundles(context: Context, outline: Outline) -> list[tuple[int, list[Unit]]]:
    """The units that must stay together, with their cost. No installed tool has a say in this."""
    bundles = []
    suites = defaultdict(list)
    for project in (share.project for share in outline.shares):
        for name in outline.forms:
            checks = [each for each in tools.serving(outline.checks, project) if each.checkpoint == name]
            if not checks or context.config.checkpoints[name].enabled is False:
                continue
            unit = (project.root, project.language or "", name)
            if any(isinstance(check, Runner | Meter) for check in checks):
                suites[project].append(unit)
            else:
                bundles.append((max(map(_cost, checks)), [unit]))
    return [*bundles, *((SUITE, units) for units in suites.values())]


def _cost(check: AnyCheck) -> int:
    return BUILD if check.needs_build or check.whole_project else SCAN


def _deal(bundles: Sequence[tuple[int, list[Unit]]], total: int) -> dict[Unit, int]:
    """The heaviest first, each to the shard that has least so far."""
    loads = [0] * min(total, len(bundles))
    owners = {}
    for cost, units in sorted(bundles, key=lambda bundle: (-bundle[0], min(bundle[1]))):
        lightest = loads.index(min(loads))
        loads[lightest] += cost
        owners.update(dict.fromkeys(units, lightest + 1))
    return owners
