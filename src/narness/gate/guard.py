"""The gate guards itself: a change that weakens the configuration is judged by the base's."""

from dataclasses import replace

from narness.gate import config
from narness.gate.case import Case
from narness.gate.report import Result, Status
from narness.gate.waivers import Waivers
from narness.gate.weakening import Weakening, weakenings, wider_exclusions
from narness.model.config import Config
from narness.model.finding import GATE_WEAKENED, Finding, ways_out
from narness.system import configuration
from narness.system.errors import Error

CHECKPOINT = "test-discipline"  # where its findings are reported


def examine(case: Case, waivers: Waivers) -> Result | None:
    """If need be, give the case the base's configuration. Call it before anything is planned."""
    olds = _other_configurations(case)
    if case.unloadable:
        found = [_unloadable(case, case.unloadable)]
    elif olds:
        # In a merge, what one parent had already is not the author's doing.
        first, *others = (_findings(case, old) for old in olds)
        found = [each for each in first if all(each in other for other in others)]
    else:
        return None
    standing = tuple(waivers.explained(each) for each in found if not waivers.covers(each))
    failed = any(each.severity == "error" for each in standing)
    if failed and olds:
        case.configure(replace(olds[0], allow=case.config.allow, languages=case.config.languages))
        case.notes.append("the change weakens narness's configuration, so it is judged by the base's")
    request = case.request
    asked = CHECKPOINT in (request.only or [CHECKPOINT]) and CHECKPOINT not in request.skip
    if not (found and asked and (case.named(found[0].path) or case.unloadable)):
        return None
    status: Status = "failed" if failed else "passed"
    waived = len(found) - len(standing)
    return Result(CHECKPOINT, "full", None, ".", "gate", status, waived=waived, findings=standing)


def _other_configurations(case: Case) -> list[Config]:
    """The bases', if the change has another."""
    names = {configuration.OWN_FILE, configuration.SHARED_FILE}
    may_differ = case.work.head and all(names & base.differences.keys() for base in case.bases)
    return (
        case.base_configs
        if may_differ and not case.request.config and case.config not in case.base_configs
        else []
    )


def _unloadable(case: Case, error: Error) -> Finding:
    path = config.file_name(case.tree)
    why = f"this change breaks narness's configuration, so the base's is used: {error}"
    return Finding(path, 1, GATE_WEAKENED, why, "correct the file, or put it back as it was", about="change")


def _findings(case: Case, old: Config) -> list[Finding]:
    assert case.base
    new = case.config
    # A first configuration may leave out vendored code, as long as that hides nothing of this change.
    is_first = old == config.load(lambda path: None, case.registry)
    paths = list(case.base.edits) if is_first else case.tree.files
    found = [*weakenings(old, new, case.registry), *wider_exclusions(old, new, paths, foresee=not is_first)]
    name, _ = configuration.find(config.reader(case.tree))
    if not case.tree.exists(name) and name not in case.base.differences:
        name = configuration.SHARED_FILE  # its table was removed
    return [_finding(each, name, case.tree.text(name)) for each in found]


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
