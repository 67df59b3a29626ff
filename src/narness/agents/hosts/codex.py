"""Codex drops a whole answer that holds a key it does not know."""

from collections.abc import Mapping

from narness.agents.events import Answer, Event, Kind, Reply
from narness.agents.hosts.base import Files, Hook, Host, Payload, patched_files, text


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

    def reply(self, event: Event, answer: Answer) -> Reply:
        """Of a hook that exits 1, Codex shows only the code."""
        reply = super().reply(event, answer._replace(notice=answer.trouble + answer.notice, trouble=""))
        return reply._replace(stderr=reply.stderr or answer.trouble)


HOST = Codex()
