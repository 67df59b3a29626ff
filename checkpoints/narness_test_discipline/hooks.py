"""Rule `gate-weakened`, for a change that removes or silences the hooks that call narness."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from narness.api import GATE_WEAKENED, Edit, Finding, Job, Project, Skip, count, ways_out
from narness_test_discipline.base import DisciplineCheck

# The files of one family stand in for each other: a call may move between them.
FAMILIES = {
    "Claude Code": r"\.claude/settings(\.local)?\.json",
    "Codex": r"\.codex/hooks\.json",
    "Gemini CLI": r"\.gemini/settings\.json",
    "Cursor": r"\.cursor/hooks\.json",
    "GitHub Copilot": r"\.github/hooks/[^/]+\.json",
    "OpenCode": r"\.opencode/plugins?/[^/]+\.[jt]s",
    "git's hooks": (
        r"\.pre-commit-config\.ya?ml|(\.|\.config/)?lefthook(-local)?\.(ya?ml|toml|jsonc?)"
        r"|\.?simple-git-hooks\.json|\.(husky|githooks)/[\w-]+"
    ),
    "its launcher": r"\.narness/narness",
    "CI": r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml",
}
EVENTS = {
    "after an edit": ("PostToolUse", "AfterTool", "postToolUse", "tool.execute.after"),
    "before a command": (
        "PreToolUse",
        "BeforeTool",
        "preToolUse",
        "beforeShellExecution",
        "tool.execute.before",
    ),
    "before the agent stops": ("Stop", "AfterAgent", "stop", "agentStop", "session.idle"),
}
CALLING_KEYS = ("command", "bash", "args", "run", "script", "uses", "id", "entry", "pre-commit", "pre-push")
CALL = re.compile(r"^[^#\n]*\bnarness(?:[ -]\w|@|\"|$).*", re.MULTILINE)
NO_CALL = re.compile(
    r"\b(echo|install)\b[^;&]*narness[^;&]*$|narness.*(\|\| *(true|:|exit 0)|; *(true|exit 0)|--plan)"
    r"|--host copilot *[1&]?>"
)
# Copilot is answered on stdout alone, so a fallback after `||` hides nothing.
COPILOTS_FALLBACK = re.compile(r"(?<=--host copilot) *\|\|.*")
NARROWED = re.compile(r"--(only|skip)\b|narness-(?!full|hook)")
ABSENT, PARTIAL, WHOLE = range(3)

Strengths = Counter[str]  # by the occasion on which narness is called


class HooksKept(DisciplineCheck[Project]):
    tool = "hooks"
    self_contained = True

    def plan(self, job: Job[Project]) -> str:
        if not (number := sum(len(_edits(job, pattern)) for pattern in FAMILIES.values())):
            raise Skip("no hook's settings changed")
        return count(number, "settings file")

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        for family, pattern in FAMILIES.items():
            for edit in _edits(job, pattern):
                if not (before := _strengths(edit.before)) or came_by_merge(edit):
                    continue
                now: Strengths = Counter()
                for path in filter(re.compile(pattern).fullmatch, job.tree.files):
                    now |= _strengths(job.tree.text(path))
                for occasion in before - now:
                    verb = "narrows" if now[occasion] else "removes or muffles"
                    why = f"this change {verb} the call of narness in {family} {occasion}".strip()
                    fix = ways_out("put it back and fix the code", GATE_WEAKENED, path=edit.path)
                    yield Finding(
                        edit.path, min(edit.lines, default=1), GATE_WEAKENED, why, fix, about="change"
                    )


def _edits(job: Job[Project], pattern: str) -> list[Edit]:
    return [edit for edit in (job.change or {}).values() if re.fullmatch(pattern, edit.old_path or "")]


def _strengths(text: str) -> Strengths:
    """Returns how much of narness a settings file calls on each occasion: PARTIAL or WHOLE."""
    if "narness" not in text:
        return Counter()
    if "node:child_process" in text:
        return _of_plugin(text)
    settings = parse_yaml(text.expandtabs())  # JSON is YAML too
    if not isinstance(settings, dict):  # a script; or settings that no host can read, and that call nothing
        return +Counter({"": _of_command(text) if not text.lstrip().startswith("{") else ABSENT})
    if {"pre-commit", "pre-push"} & settings.keys():  # a runner's settings, by git's hook
        at_commit = _strength(settings.get("pre-commit"), calling=True)
        return +Counter({"": max(at_commit, min(_strength(settings), PARTIAL))})
    if not {"hooks", "enabledPlugins"} & settings.keys():
        return +Counter({"": _strength(settings)})
    if settings.get("disableAllHooks"):
        return Counter()
    hooks, plugins = _table(settings, "hooks"), _table(settings, "enabledPlugins")
    as_plugin = WHOLE * any(name.startswith("narness@") and on for name, on in plugins.items())
    return +Counter(
        {
            occasion: max(as_plugin, _strength([hooks.get(name) for name in names]))
            for occasion, names in EVENTS.items()
        }
    )


def _of_plugin(text: str) -> Strengths:
    """Reads OpenCode's plugin, which lists its events in a table."""
    code = re.sub(r"(?s:/\*.*?\*/)|^\s*//.*", "", text, flags=re.MULTILINE)
    is_live = "export " in code and re.search(r"--host\W+opencode", code)
    listed = re.findall(r"""["']([\w.]+)["']: \{""", code) if is_live else []
    return Counter({occasion: WHOLE for occasion, names in EVENTS.items() if set(names) & set(listed)})


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    table = settings.get(key)
    return table if isinstance(table, dict) else {}


def _strength(node: Any, calling: bool = False) -> int:
    if isinstance(node, Mapping) and not cannot_fail(node):
        strongest = max(
            (_strength(value, key in CALLING_KEYS) for key, value in node.items()), default=ABSENT
        )
        arguments = str([node.get("args"), node.get("with")])
        return min(strongest, PARTIAL) if re.search(r"(--|')(only|skip)\b", arguments) else strongest
    if isinstance(node, list):
        return max((_strength(item, calling) for item in node), default=ABSENT)
    return _of_command(node) if calling and isinstance(node, str) else ABSENT


def cannot_fail(node: Mapping[Any, Any]) -> bool:
    """Whether a step or a hook is switched off, or its failure is ignored."""
    return (
        True
        in (node.get("continue-on-error"), node.get("allow_failure"), node.get("skip"), node.get("async"))
        or str(node.get("if")).strip("${} ").lower() == "false"
        or node.get("stages") == ["manual"]
    )


def _of_command(text: str) -> int:
    calls = [line for line in CALL.findall(COPILOTS_FALLBACK.sub("", text)) if not NO_CALL.search(line)]
    return max((PARTIAL if NARROWED.search(line) else WHOLE for line in calls), default=ABSENT)


def parse_yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None  # whatever reads it says what is wrong


def came_by_merge(edit: Edit) -> bool:
    """Whether another parent of a merge already has the file as it now is."""
    return any(not other.hunks for other in edit.incoming)
