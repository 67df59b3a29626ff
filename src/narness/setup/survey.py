"""What a project uses already."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from narness.agents import hosts
from narness.gate import config, overview, run, unchecked
from narness.gate.plan import Step
from narness.gate.planned import PlannedRun
from narness.gate.registry import registry
from narness.gate.request import Request, Scope
from narness.gate.tools import serving
from narness.model.config import Config
from narness.model.tree import Tree
from narness.setup import launcher, pinned_tools
from narness.setup.changes import Fetch
from narness.setup.git_hooks import content
from narness.setup.registration import DIALECTS
from narness.system import configuration

PROTECTED = (
    "gate-weakened",
    "test-failed",
    "test-broken",
    "test-disabled",
    "test-hollow",
    "failing-test-dropped",
    "failing-test-weakened",
    "test-changed-to-pass",
)
INTERCHANGEABLE = ("format", "compile", "lint")  # where another tool would give other verdicts


@dataclass(frozen=True)
class Survey:
    settings: Config
    tools: dict[str, list[str]]  # by language
    first_configuration: str
    code: list[overview.Row]
    fetches: list[Fetch]  # of the pinned tools that are missing
    has_hook_tools: bool  # some tool is installed only by a pre-commit hook
    installations: list[str]  # how to get the tools that the project names and this machine lacks


def take(root: Path) -> Survey:
    settings = config.of_work_tree(root, registry())
    tools: dict[str, list[str]] = {}
    chosen: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    with run.prepare(Request(root, Scope(everything=True))) as planned:
        for entry in planned.plan:
            result = entry.result("passed") if isinstance(entry, Step) else entry
            if result.language not in registry().languages:
                continue
            found = tools.setdefault(str(result.language), [])
            if isinstance(entry, Step) and entry.check.additional:
                continue
            if isinstance(entry, Step) and result.tool not in (*found, "narness"):
                found.append(entry.check.tool)
            if result.checkpoint in INTERCHANGEABLE:
                is_own = isinstance(entry, Step) and entry.choice.why != "the default"
                chosen[result.checkpoint, str(result.language)].add(result.tool if is_own else None)
        steps = [entry for entry in planned.plan if isinstance(entry, Step)]
        fetches, has_hook_tools = pinned_tools.fetches(steps), pinned_tools.any_from_hooks(steps)
        code, installations = overview.rows(planned), _installations(planned)
        return Survey(settings, tools, _configuration(chosen), code, fetches, has_hook_tools, installations)


def _installations(planned: PlannedRun) -> list[str]:
    lacking: dict[str, set[str]] = defaultdict(set)  # tools, by what to run
    for entry in planned.plan:
        if isinstance(entry, Step) or entry.status != "error":
            continue
        if not (project := unchecked.project_of(planned, entry)):
            continue
        for check in serving(planned.outline.checks, project):
            is_named = (check.checkpoint, check.tool) == (entry.checkpoint, entry.tool)
            if is_named and not check.locate(project) and (command := check.install_hint(project)):
                where = "" if project.root == "." else f" in {project.root}"
                lacking[f"`{command}`{where}"].add(check.tool)
    return [f"Not installed yet: {', '.join(sorted(names))}. Run {each}." for each, names in lacking.items()]


def _configuration(chosen: dict[tuple[str, str], set[str | None]]) -> str:
    """A tool is named if all of a language's projects chose it, so that no machine swaps in another."""
    checkpoints: dict[str, Any] = {}
    for (checkpoint, language), (tool, *rivals) in chosen.items():
        if tool and not rivals:
            checkpoints.setdefault(checkpoint, {"tools": {}})["tools"][language] = tool
    return tomli_w.dumps(
        {"version": config.VERSION, "checkpoints": checkpoints, "waivers": {"protected": PROTECTED}}
    )


def is_configured(root: Path) -> bool:
    name, _ = configuration.find(config.reader(Tree(root, root, tuple)))
    return (root / name).exists()


def registered_agents(root: Path) -> Iterator[str]:
    return (name for name in hosts.NAMES if launcher.PATH in content(root / hosts.named(name).settings))


def likely_agents(root: Path) -> list[str]:
    """Those that the project shows signs of; failing that, those on this machine."""
    used = [name for name, each in DIALECTS.items() if any((root / sign).exists() for sign in each.signs)]
    return used or [name for name, each in DIALECTS.items() if shutil.which(each.program)]
