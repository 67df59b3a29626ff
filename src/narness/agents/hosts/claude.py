import re
from collections.abc import Mapping

from narness.agents.events import Answer, Event, Kind, Reply, Result, Task
from narness.agents.hosts.base import Files, Hook, Host, Payload, optional, text

# With nothing on stdout, the client takes a blocked stop that says "No such file" for a missing script, and
# drops it. A JSON decision would hold it too, but its reason reaches the model twice.
HOLDS = "{}\n"
# A pattern for the names of tools, and their kind. An MCP tool that reads or edits files is left alone.
TRIMMED = {
    "Bash": "shell",
    "Grep|WebSearch": "search",
    "WebFetch": "fetch",
    "Agent|Task": "subagent",
    r"mcp__(?!narness__|.*(?:read|get|view|edit|write)_?\w*file).*": "mcp",
}


def kind_of_tool(name: str) -> str | None:
    """None for a tool whose output is never trimmed."""
    return next((kind for pattern, kind in TRIMMED.items() if re.fullmatch(pattern, name)), None)


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    settings = ".claude/settings.json"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("SessionStart"),
        "subagent": Hook("SubagentStart"),
        "prompt": Hook("UserPromptSubmit"),
        "command": Hook("PreToolUse", ("Bash", "Monitor")),
        "edit": Hook("PostToolUse", ("Edit", "Write", "MultiEdit", "NotebookEdit")),
        "read": Hook("PostToolUse", ("Read",)),
        "output": Hook("PostToolUse", ("Bash", "Grep", "WebSearch", "WebFetch", "Agent", "Task", "mcp__.*")),
        "stop": Hook("Stop"),
    }
    takes_context_at_stop = True
    answered_once = ("start", "edit", "output", "stop")

    def read(self, payload: Payload) -> Event | None:
        event, tasks = super().read(payload), payload.get("background_tasks")
        if not (event and event.kind == "stop" and isinstance(tasks, list)):
            return event
        running = (
            Task(text(each, "id", default=""), optional(each, "type") in ("shell", "monitor"))
            for each in tasks
            if optional(each, "status") in ("running", "pending")
        )
        return event._replace(running=tuple(running))

    def command(self, payload: Payload) -> str:
        """A monitor may watch something other than a command."""
        return text(
            payload, "tool_input", "command", default="" if payload["tool_name"] == "Monitor" else None
        )

    def reply(self, event: Event, answer: Answer) -> Reply:
        reply = super().reply(event, answer)
        return (
            reply._replace(stdout=reply.stdout or HOLDS) if answer.block and event.kind == "stop" else reply
        )

    def edited(self, payload: Payload) -> Files:
        path = optional(payload, "tool_input", "notebook_path") or text(payload, "tool_input", "file_path")
        return ((path, optional(payload, "tool_response", "originalFile")),)

    def returned(self, event: Event, payload: Payload) -> Event | None:
        name, response = text(payload, "tool_name"), payload.get("tool_response")
        tool = kind_of_tool(name)
        if not tool or (isinstance(response, dict) and response.get("isImage")):
            return None
        if whole_in := optional(response, "persistedOutputPath"):
            # With these keys, a replacement would be shown as the preview of a longer output.
            response = {key: each for key, each in payload["tool_response"].items() if "persisted" not in key}
        command = self.command(payload) if tool == "shell" else name
        files = self.opened(payload) if name == "Grep" else ()
        return event._replace(command=command, files=files, result=Result(tool, response, whole_in=whole_in))

    def about_formatting(self, answer: Answer) -> str:
        return ""  # the client notices, and says so itself


HOST = Claude()
