"""What each new suppression hides, seen by running the checks without it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from narness.gate.report import Result
from narness.gate.reruns import Reruns, described, has_run
from narness.model.finding import Finding


def explain(reruns: Reruns, results: Sequence[Result], checkpoints: Collection[str]) -> list[Result]:
    """The results, with what it hides added to each suppression's finding. Only `checkpoints` run again."""
    found = [each for result in results for each in result.findings if set(each.silenced) & set(checkpoints)]
    if not found:
        return list(results)
    tree = reruns.context.tree
    files = {each.path: tree.text(each.path) for each in found}
    for each in found:
        files[each.path] = _without(files[each.path], each)
    wanted = {name for each in found for name in each.silenced if name in checkpoints}
    bare = reruns.on(
        reruns.context.altered({path: text.encode() for path, text in files.items()}), wanted
    ).results
    known = {_identity(each) for result in results for each in result.findings}
    hidden: dict[Finding, list[Finding]] = {each: [] for each in found}
    for finding in (each for result in bare for each in result.findings if _identity(each) not in known):
        if owner := _owner(finding, found):
            hidden[owner].append(finding)
    ran = {result.checkpoint for result in bare if has_run(result)}

    def explained(finding: Finding) -> Finding:
        if finding not in hidden or ran.isdisjoint(finding.silenced):
            return finding
        what = described(hidden[finding]) if hidden[finding] else "nothing new that narness's checks find"
        return replace(
            finding, why=f"{finding.why}; it hides {what}", minor=finding.minor or not hidden[finding]
        )

    return [replace(result, findings=tuple(map(explained, result.findings))) for result in results]


def _without(text: str, suppression: Finding) -> str:
    """Every line keeps its number."""
    lines = text.split("\n")
    above, rest = lines[: suppression.line - 1], "\n".join(lines[suppression.line - 1 :])
    before, found, after = rest.partition(suppression.silencer)
    return "\n".join([*above, before.rstrip(" \t") + "\n" * found.count("\n") + after]) if found else text


def _owner(finding: Finding, suppressions: Sequence[Finding]) -> Finding | None:
    """The nearest suppression at a finding or above it."""
    last = max(finding.end_line or 0, finding.line)
    above = [each for each in suppressions if each.path == finding.path and each.line <= last]
    return min(above, key=lambda each: abs(finding.line - each.line), default=None)


def _identity(finding: Finding) -> object:
    return finding.path, finding.line, finding.rule
