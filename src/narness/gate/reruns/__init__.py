"""Running the gate again on an altered tree, to see what a change keeps it from finding.

One rule stands in place of a list of switches: whatever is found without the alteration was hidden by it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from narness.gate.context import Context
from narness.gate.report import Result
from narness.gate.request import Request, Scope
from narness.model.config import Config
from narness.model.finding import Finding

MOST_SHOWN = 3
Place = tuple[str, str | None, str, str | None]  # checkpoint, language, project, and for a command its id


class Outcome(NamedTuple):
    results: Sequence[Result]
    passed: Collection[str]  # the ids of the tests that ran and passed


@dataclass(frozen=True)
class Reruns:
    context: Context
    run: Callable[[Request], Outcome]

    def on(
        self,
        tree: str,
        checkpoints: Collection[str],
        *,
        whole: Collection[str] = (),
        config: Config | None = None,
        cache: bool = True,
    ) -> Outcome:
        """With the same bases. The projects that hold the paths in `whole` are checked whole."""
        context, request = self.context, self.context.request
        since, *also = (base.id for base in context.bases)
        paths = () if request.mid_edit or whole else request.scope.paths
        objects = context.repository.private_objects
        scope = Scope(
            paths, None, since, tuple(also), objects, tree=tree, whole=tuple(whole), keep=request.scope.keep
        )
        asked = replace(request, scope=scope, only=tuple(checkpoints), skip=(), shard=None, fix=False)
        return self.run(replace(asked, config=config or context.config, cache=cache and request.cache))


def by_place(results: Sequence[Result]) -> dict[Place, Result]:
    """Another tool may answer for a project's first place. Those that run beside it follow, each by name."""
    found: dict[Place, Result] = {}
    for each in results:
        first = (each.checkpoint, each.language, each.project, None)
        found[first if each.language and first not in found else (*first[:3], each.tool)] = each
    return found


def has_run(result: Result | None) -> bool:
    return result is not None and result.status in ("passed", "failed")


def described(findings: Sequence[Finding]) -> str:
    more = f" (and {len(findings) - MOST_SHOWN:,} more)" if len(findings) > MOST_SHOWN else ""
    return "; ".join(f"{f.path}:{f.line} {f.rule}: {f.why}" for f in findings[:MOST_SHOWN]) + more
