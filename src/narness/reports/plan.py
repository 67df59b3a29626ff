"""`--plan`: what would run, with which tool, and why."""

import json
from collections.abc import Iterator

from narness.gate.plan import Step
from narness.gate.planned import PlannedRun
from narness.gate.report import Result
from narness.model.check import BuiltIn
from narness.reports import wording
from narness.reports.json import VERSION
from narness.system.display import printable


def render(planned: PlannedRun, *, as_json: bool) -> str:
    context = planned.context
    base = context.base.id if context.base else None
    if as_json:
        steps = [_data(entry) for entry in planned.plan]
        return (
            json.dumps({"version": VERSION, "base": base, "notes": context.notes, "plan": steps}, indent=2)
            + "\n"
        )
    heading = f"moment {context.request.moment}, " + (f"against {base[:12]}" if base else "with no base")
    lines = [heading, *context.notes, *(line for entry in planned.plan for line in _lines(entry))]
    return printable("\n".join(lines)) + "\n"


def _lines(entry: Step | Result) -> Iterator[str]:
    if isinstance(entry, Result):
        yield f"{wording.label(entry)}: {entry.status}: {wording.reason(entry)}"
    else:
        yield f"{wording.label(entry.result('passed'))}: {entry.job.form} form"
        program = "built in" if isinstance(entry.check, BuiltIn) else entry.choice.program
        yield f"  tool: {program}, {entry.choice.why}"
        yield "  on: " + _detail(entry).replace("\n", "\n    ")


def _data(entry: Step | Result) -> dict[str, object]:
    result = entry if isinstance(entry, Result) else entry.result("passed")
    named = {name: getattr(result, name) for name in ("checkpoint", "form", "language", "project", "tool")}
    if isinstance(entry, Result):
        return {**named, "status": entry.status, "reason": entry.reason}
    return {**named, "status": "planned", "reason": entry.choice.why, "detail": _detail(entry)}


def _detail(step: Step) -> str:
    return step.check.explain(step.job) or step.detail
