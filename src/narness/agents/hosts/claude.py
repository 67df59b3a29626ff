from collections.abc import Mapping

from narness.agents.events import Answer, Kind
from narness.agents.hosts.base import Files, Hook, Host, Payload, optional, text


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    settings = ".claude/settings.json"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("SessionStart"),
        "subagent": Hook("SubagentStart"),
        "prompt": Hook("UserPromptSubmit"),
        "command": Hook("PreToolUse", ("Bash",)),
        "edit": Hook("PostToolUse", ("Edit", "Write", "MultiEdit", "NotebookEdit")),
        "read": Hook("PostToolUse", ("Read",)),
        "stop": Hook("Stop"),
    }

    def edited(self, payload: Payload) -> Files:
        path = optional(payload, "tool_input", "notebook_path") or text(payload, "tool_input", "file_path")
        return ((path, optional(payload, "tool_response", "originalFile")),)

    def about_formatting(self, answer: Answer) -> str:
        return ""  # the client notices, and says so itself


HOST = Claude()
