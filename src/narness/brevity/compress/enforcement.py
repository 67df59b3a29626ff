"""What the gate checks in a project."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from narness.gate import run
from narness.gate.plan import Step
from narness.gate.request import Request, Scope
from narness.rules import catalogue, likeness
from narness.system.errors import Error, Skip


@dataclass
class Enforcement:
    planned: dict[str, list[str]] = field(default_factory=dict)  # the tools of each checkpoint
    running: dict[str, list[str]] = field(default_factory=dict)  # the same, if they run in every project
    least_coverage: float = 0  # of the total
    rule_words: dict[str, frozenset[str]] = field(default_factory=dict)  # of each rule that has a check
    blocking: dict[str, str] = field(default_factory=dict)  # the ids of rules that fail any file, by wording
    scripts: dict[str, str] = field(default_factory=dict)  # of package.json, since a sentence may name one


def of_project(root: Path) -> Enforcement:
    found = Enforcement()
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # then no script is known
        scripts = json.loads((root / "package.json").read_bytes())["scripts"]
        found.scripts = {name: str(command) for name, command in scripts.items()}
    for entry in catalogue.of_project(root).entries:
        if entry.invariant or entry.guard:
            found.rule_words[entry.id] = frozenset(entry.words.split())
        # A guard stops only the agents that have hooks, and a memory binds only one person.
        is_everywhere = not (entry.applies_to or entry.is_memory)
        if is_everywhere and entry.invariant and entry.invariant.get("severity", "error") == "error":
            found.blocking[entry.text] = entry.id
    try:
        with run.prepare(Request(root, Scope(everything=True))) as prepared:
            plan, config = prepared.plan, prepared.context.config
    except (Error, Skip):
        return found
    for each in config.invariants:
        name = each.id.replace("-", " ")
        found.rule_words[each.id] = likeness.words(f"{name} {each.fix}")
        if each.severity == "error" and not each.paths:
            found.blocking |= dict.fromkeys((name, f"{name}; {each.fix}"), each.id)
    coverage = config.checkpoints.get("coverage")
    found.least_coverage = getattr(coverage, "total", None) or 0
    has_threshold = found.least_coverage or getattr(coverage, "changed", None)
    steps = [step for step in plan if isinstance(step, Step)]
    for step in steps:
        if has_threshold or step.check.checkpoint != "coverage":
            found.planned.setdefault(step.check.checkpoint, []).append(step.check.tool)
    lacking = {result.checkpoint for result in plan if not isinstance(result, Step)}
    found.running = {name: tools for name, tools in found.planned.items() if name not in lacking}
    return found
