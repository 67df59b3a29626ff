"""The entries that make an agent's host call narness."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from narness.agents.events import Kind
from narness.agents.hosts.base import RELAY, Host
from narness.agents.hosts.copilot import IN_THE_CLI
from narness.gate import config
from narness.gate.registry import registry
from narness.model.config import Config
from narness.rules import folders, link
from narness.setup import launcher

# A host that gives up on a hook lets the agent go on unchecked, so narness's own timeouts come first.
SECONDS: dict[Kind, int] = {"start": 60, "edit": 900, "stop": 3600}
QUICK_SECONDS = 30

Entry = dict[str, Any]

WORK_TREE = "./$(git rev-parse --show-cdup 2>/dev/null)"
# Exit code 2 is narness's answer. Any other failure, such as a missing launcher, must block nothing.
ON_FAILURE = "exit $(($?==2?2:1))"
# Copilot's CLI shows a person a line of progress, and VS Code a system message.
MISSING = f"narness is missing or broken, so nothing was checked. Run {launcher.PATH} to see why."
TELL_COPILOT = f"echo '{json.dumps({'type': 'progress', 'message': MISSING, 'systemMessage': MISSING})}'"
TELL_CODEX = f"echo '{json.dumps({'systemMessage': MISSING})}'"  # it hides a failed hook's stderr
# A narness that did not start has left the event on stdin. Only a turn's first stop may send a message.
FOLLOW_UP = json.dumps({"followup_message": f"{RELAY} Change nothing. {MISSING}"})
TELL_CURSOR = f"""{{ c=$?; grep -q '"loop_count": *0' && echo '{FOLLOW_UP}' || exit $((c==2?2:1)); }}"""


class Need(NamedTuple):
    """One of a host's events, on which an enabled feature depends."""

    event: str
    kinds: list[Kind]
    tools: list[str]
    seconds: int


class Dialect(NamedTuple):
    root: str  # shell code for the project's folder, with a final slash
    signs: tuple[str, ...]  # files that show that a project uses the host
    program: str
    ticks: int = 1  # of `timeout`, in a second
    flat: bool = False  # no groups of hooks under a matcher
    comments: bool = False
    advice: str = ""
    key: str = "command"  # under which a hook has its shell code
    on_failure: str = ON_FAILURE  # shell code
    on_failure_at: Mapping[Kind, str] = {}  # where an event needs other code


DIALECTS = {
    "claude": Dialect(
        f'"${{CLAUDE_PROJECT_DIR:-{WORK_TREE}}}"/',  # not every host that reads these settings sets it
        (".claude", "CLAUDE.md"),
        "claude",
        advice="Claude Code reads these hooks only when it is started in the project's top folder.",
        # Copilot's CLI runs these hooks too. It hides exit code 1 from the person, and denies a call on it.
        on_failure_at={
            "start": f'{{ [ -n "${IN_THE_CLI}" ] && {TELL_COPILOT}; }}',
            "command": f"exit $(($?==2?2:${{{IN_THE_CLI}:+0*}}1))",
        },
    ),
    "codex": Dialect(
        WORK_TREE,
        (".codex",),
        "codex",
        on_failure_at={"start": TELL_CODEX},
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
    "cursor": Dialect(
        '"${CURSOR_PROJECT_DIR:-.}"/',
        (".cursor", ".cursorrules"),
        "cursor",
        flat=True,
        on_failure_at={"stop": TELL_CURSOR},
    ),
    # As `command`, the code would also go to PowerShell on Windows, fail there, and deny every call.
    "copilot": Dialect(
        f'"${{{IN_THE_CLI}:-{WORK_TREE}}}"/',
        (".github/copilot-instructions.md", ".github/copilot", ".github/hooks", ".github/instructions"),
        "copilot",
        flat=True,
        key="bash",
        on_failure=TELL_COPILOT,
        advice="Copilot's CLI runs these hooks only in a folder that you have trusted. For its cloud agent, "
        "install narness in .github/workflows/copilot-setup-steps.yml.",
    ),
    "opencode": Dialect("", (".opencode", "opencode.json", "opencode.jsonc"), "opencode"),  # it gets a plugin
}


def needed_kinds(settings: Config, root: Path | None) -> set[Kind]:
    def runs(moment: str) -> bool:
        names = config.forms(settings, registry(), moment)
        return any(settings.checkpoints[name].enabled is not False for name in names)

    rule_folders = (root / folders.SHARED, link.folder(root)) if root else ()
    has_rules = bool(settings.rules.learning) or any(folder.is_dir() for folder in rule_folders)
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


def needs(host: Host, settings: Config, root: Path | None) -> Iterator[Need]:
    kinds = needed_kinds(settings, root)
    by_event: dict[str, list[Kind]] = {}
    for kind, hook in host.hooks.items():
        if kind in kinds:
            by_event.setdefault(hook.event, []).append(kind)
    for event, served in by_event.items():
        tools = [tool for kind in served for tool in host.hooks[kind].tools]
        yield Need(event, served, tools, max(SECONDS.get(kind, QUICK_SECONDS) for kind in served))


def default_timeouts(host: Host, event: str) -> list[int]:
    """Each that `entries` may give the event, under any configuration."""
    kinds = (kind for kind, hook in host.hooks.items() if hook.event == event)
    return [SECONDS.get(kind, QUICK_SECONDS) * DIALECTS[host.name].ticks for kind in kinds]


def entries(host: Host, settings: Config, root: Path | None, script: str | None = None) -> dict[str, Entry]:
    """By the host's name for each event that the enabled features need: the item for that event's list."""
    dialect = DIALECTS[host.name]
    command = f"{script or dialect.root + launcher.PATH} hook --host {host.name}"
    found: dict[str, Entry] = {}
    for event, served, tools, seconds in needs(host, settings, root):
        matcher: Entry = {"matcher": "|".join(tools)} if tools else {}
        on_failure = dialect.on_failure_at.get(served[0], dialect.on_failure)
        call: Entry = {dialect.key: f"{command} || {on_failure}", "timeout": seconds * dialect.ticks}
        if not dialect.flat:
            found[event] = {**matcher, "hooks": [{"type": "command", **call}]}
        elif host.name == "copilot":
            found[event] = {"type": "command", **matcher, **call}
        else:  # the turn after the last block must still reach narness, which then tells the person
            limit = {"loop_limit": settings.agents.stop_blocks + 1} if "stop" in served else {}
            found[event] = {**call, **matcher, **limit}
    return found


def of_plugin(host: Host, defaults: Config) -> dict[str, list[Entry]]:
    """The hooks of the Claude Code plugin, which serves projects that trim and projects that do not."""
    scripts = '"${CLAUDE_PLUGIN_ROOT}"/scripts'
    found = {event: [entry] for event, entry in entries(host, defaults, None, f"{scripts}/narness").items()}
    command = f"{scripts}/may-trim || exit 0; {scripts}/narness hook --host {host.name} || {ON_FAILURE}"
    call = {"type": "command", "command": command, "timeout": QUICK_SECONDS}
    read, output = host.hooks["read"], host.hooks["output"]
    found[output.event].append({"matcher": "|".join(read.tools + output.tools), "hooks": [call]})
    return found


def is_ours(call: object) -> bool:
    """For a hook that `narness init` registered, of whatever version."""
    return isinstance(call, dict) and f"{launcher.PATH} hook " in str(call.get("bash") or call.get("command"))
