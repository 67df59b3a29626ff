"""Rule `gate-weakened`, for an agent's change that cannot be checked though its base can."""

from collections.abc import Iterator, Sequence

from narness.gate.report import Result
from narness.gate.reruns import Reruns, by_place, has_run
from narness.model.finding import GATE_WEAKENED, Finding, ways_out
from narness.model.project import within

FOLLOWERS = ("coverage", "test-discipline")  # they cannot check because the tests cannot


def findings(reruns: Reruns, results: Sequence[Result]) -> Iterator[Finding]:
    context = reruns.context
    assert context.base
    errors = [each for each in results if each.status == "error" and each.checkpoint not in FOLLOWERS]
    for place, result in by_place(errors).items():
        own = [path for path in context.touched if within(path, result.project)]
        if own and result.checkpoint not in context.broken:
            at_base = reruns.on(context.base.id, [result.checkpoint], whole=own)
            if has_run(by_place(at_base.results).get(place)):
                language = context.registry.languages.get(result.language or "")
                path = max(own, key=lambda each: bool(language and each.endswith(language.suffixes)))
                why = f"{result.checkpoint} can check the base, and cannot check this change: {result.reason}"
                fix = ways_out(
                    "find what in the change stops the tool, and undo that", GATE_WEAKENED, path=path
                )
                yield Finding(path, 1, GATE_WEAKENED, why, fix, about="change")
