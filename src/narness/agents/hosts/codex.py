"""Codex drops a whole answer that holds a key it does not know."""

import re
from collections.abc import Mapping

from narness.agents.events import Kind
from narness.agents.hosts.base import Files, Hook, Host, Payload, text


class Codex(Host):
    name = "codex"
    title = "Codex"
    settings = ".codex/hooks.json"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("SessionStart"),
        "subagent": Hook("SubagentStart"),
        "prompt": Hook("UserPromptSubmit"),
        "command": Hook("PreToolUse", ("Bash",)),
        "edit": Hook("PostToolUse", ("apply_patch",)),
        "stop": Hook("Stop"),
    }
    replaces_result = True

    def edited(self, payload: Payload) -> Files:
        return patched_files(text(payload, "tool_input", "command"))


def patched_files(patch: str) -> Files:
    """From the headers of a patch. A line of content starts with a space, a plus or a minus."""
    paths = re.findall(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)", patch, re.MULTILINE)
    return tuple((path, None) for path in dict.fromkeys(paths))


HOST = Codex()
