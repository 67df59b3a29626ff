"""The gate guards itself: a change that weakens the configuration is judged by the base's."""

from dataclasses import replace

from narness.gate import config
from narness.gate.context import Context
from narness.gate.report import Result, Status
from narness.gate.waivers import Waivers
from narness.gate.weakening import Weakening, weakenings, wider_exclusions
from narness.model.config import Config
from narness.model.finding import GATE_WEAKENED, Finding, ways_out
from narness.system import configuration
from narness.system.errors import Error

CHECKPOINT = "test-discipline"  # where its findings are reported


def examine(context: Context, waivers: Waivers) -> Result | None:
    """If need be, give the context the base's configuration. Call it before anything is planned."""
    olds = _other_configurations(context)
    if context.unloadable:
        found = [_unloadable(context, context.unloadable)]
    elif olds:
        # In a merge, what one parent had already is not the author's doing.
        first, *others = (_findings(context, old) for old in olds)
        found = [each for each in first if all(each in other for other in others)]
    else:
        return None
    standing = tuple(waivers.explained(each) for each in found if not waivers.covers(each))
    failed = any(each.severity == "error" for each in standing)
    if failed and olds:
        context.configure(replace(olds[0], allow=context.config.allow, languages=context.config.languages))
        context.notes.append("the change weakens narness's configuration, so it is judged by the base's")
    request = context.request
    asked = CHECKPOINT in (request.only or [CHECKPOINT]) and CHECKPOINT not in request.skip
    if not (found and asked and (context.named(found[0].path) or context.unloadable)):
        return None
    status: Status = "failed" if failed else "passed"
    waived = len(found) - len(standing)
    return Result(CHECKPOINT, "full", None, ".", "gate", status, waived=waived, findings=standing)


def _other_configurations(context: Context) -> list[Config]:
    """The bases', if the change has another."""
    names = {configuration.OWN_FILE, configuration.SHARED_FILE}
    may_differ = context.work.head and all(names & base.differences.keys() for base in context.bases)
    return (
        context.base_configs
        if may_differ and not context.request.config and context.config not in context.base_configs
        else []
    )


def _unloadable(context: Context, error: Error) -> Finding:
    path = context.tree.configuration_file
    why = f"this change breaks narness's configuration, so the base's is used: {error}"
    return Finding(path, 1, GATE_WEAKENED, why, "correct the file, or put it back as it was", about="change")


def _findings(context: Context, old: Config) -> list[Finding]:
    assert context.base
    new = context.config
    # A first configuration may leave out vendored code, as long as that hides nothing of this change.
    is_first = old == config.load(lambda path: None, context.registry)
    paths = list(context.base.edits) if is_first else context.tree.files
    found = [
        *weakenings(old, new, context.registry),
        *wider_exclusions(old, new, paths, foresee=not is_first),
    ]
    name, _ = configuration.find(config.reader(context.tree))
    if not context.tree.exists(name) and name not in context.base.differences:
        name = configuration.SHARED_FILE  # its table was removed
    return [_finding(each, name, context.tree.text(name)) for each in found]


def _finding(weakening: Weakening, path: str, text: str) -> Finding:
    position = max(text.find("tool.narness"), 0)
    for landmark in weakening.landmarks:
        position = max(text.find(landmark, position), position)
    line = text.count("\n", 0, position) + 1
    if weakening.severity == "error":
        fix = ways_out("undo this and fix the code", GATE_WEAKENED, "#" if text else None, path)
    else:
        fix = "have a person confirm that it still catches what it caught"
    return Finding(
        path,
        line,
        GATE_WEAKENED,
        f"this change {weakening.what}",
        fix,
        severity=weakening.severity,
        about="change",
    )
