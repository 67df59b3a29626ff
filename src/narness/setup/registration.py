"""The entries that make an agent's host call narness."""

from pathlib import Path
from typing import Any, NamedTuple

from narness.agents.events import Kind
from narness.agents.hosts.base import Host
from narness.gate import config
from narness.gate.registry import registry
from narness.model.config import Config
from narness.rules import folders, link
from narness.setup import launcher

# A host that gives up on a hook lets the agent go on unchecked, so narness's own timeouts come first.
SECONDS: dict[Kind, int] = {"start": 60, "edit": 900, "stop": 3600}
QUICK_SECONDS = 30

Entry = dict[str, Any]


class Dialect(NamedTuple):
    root: str  # shell code for the project's folder, with a final slash
    signs: tuple[str, ...]  # files that show that a project uses the host
    program: str
    ticks: int = 1  # of `timeout`, in a second
    flat: bool = False  # no groups of hooks under a matcher
    comments: bool = False
    advice: str = ""


DIALECTS = {
    "claude": Dialect(
        '"$CLAUDE_PROJECT_DIR"/',
        (".claude", "CLAUDE.md"),
        "claude",
        advice="Claude Code reads these hooks only when it is started in the project's top folder.",
    ),
    "codex": Dialect(
        "./$(git rev-parse --show-cdup 2>/dev/null)",
        (".codex",),
        "codex",
        advice="Codex skips new or changed hooks, in silence, until you approve them: start it here, "
        "trust the project and approve narness's hooks.",
    ),
    # Gemini CLI pastes a quoted path over a bare $GEMINI_PROJECT_DIR, which breaks inside quotes.
    "gemini": Dialect(
        '"${GEMINI_PROJECT_DIR:-.}"/',
        (".gemini", "GEMINI.md"),
        "gemini",
        ticks=1000,
        comments=True,
        advice="Gemini CLI runs these hooks only in a folder that you have trusted.",
    ),
    "cursor": Dialect('"${CURSOR_PROJECT_DIR:-.}"/', (".cursor", ".cursorrules"), "cursor", flat=True),
}


def needed_kinds(settings: Config, root: Path | None) -> set[Kind]:
    def runs(moment: str) -> bool:
        names = config.forms(settings, registry(), moment)
        return any(settings.checkpoints[name].enabled is not False for name in names)

    shelves = (root / folders.SHARED, link.folder(root)) if root else ()
    has_rules = bool(settings.rules.learning) or any(folder.is_dir() for folder in shelves)
    needs: dict[Kind, bool] = {
        # A pull can bring a first rule, and a prompt can ask for terse mode, with no change of settings.
        "start": True,
        "subagent": True,
        "prompt": True,
        "command": True,  # the built-in guards
        "read": has_rules or settings.trim.enabled,  # opening a saved output is a complaint
        "output": settings.trim.enabled,
        "edit": runs("edit") or has_rules,
        "stop": runs("commit"),
    }
    return {kind for kind, is_needed in needs.items() if is_needed}


def entries(host: Host, settings: Config, root: Path | None, script: str | None = None) -> dict[str, Entry]:
    """By the host's name for each event that the enabled features need: the item for that event's list."""
    dialect, kinds = DIALECTS[host.name], needed_kinds(settings, root)
    command = hook_command(script or dialect.root + launcher.PATH, host.name)
    by_event: dict[str, list[Kind]] = {}
    for kind, hook in host.hooks.items():
        if kind in kinds:
            by_event.setdefault(hook.event, []).append(kind)
    found: dict[str, Entry] = {}
    for event, served in by_event.items():
        tools = [tool for kind in served for tool in host.hooks[kind].tools]
        matcher: Entry = {"matcher": "|".join(tools)} if tools else {}
        seconds = max(SECONDS.get(kind, QUICK_SECONDS) for kind in served)
        call: Entry = {"command": command, "timeout": seconds * dialect.ticks}
        if not dialect.flat:
            found[event] = {**matcher, "hooks": [{"type": "command", **call}]}
        else:  # the turn after the last block must still reach narness, which then tells the person
            limit = {"loop_limit": settings.agents.stop_blocks + 1} if "stop" in served else {}
            found[event] = {**call, **matcher, **limit}
    return found


def hook_command(script: str, host: str) -> str:
    """Exit code 2 is narness's answer. Any other failure, such as a missing launcher, must block nothing."""
    return f"{script} hook --host {host} || exit $(($?==2?2:1))"


def is_ours(call: object) -> bool:
    """For a hook that `narness init` registered, of whatever version."""
    return isinstance(call, dict) and f"{launcher.PATH} hook " in str(call.get("command"))
