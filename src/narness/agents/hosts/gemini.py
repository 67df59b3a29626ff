from collections.abc import Mapping

from narness.agents.events import Kind
from narness.agents.hosts.base import Files, Hook, Host, Payload, optional, text


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    settings = ".gemini/settings.json"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("SessionStart"),
        "prompt": Hook("BeforeAgent"),
        "command": Hook("BeforeTool", ("run_shell_command",)),
        "edit": Hook("AfterTool", ("write_file", "replace")),
        "read": Hook("AfterTool", ("read_file",)),
        "stop": Hook("AfterAgent"),
    }
    replaces_result = True

    def edited(self, payload: Payload) -> Files:
        response = payload.get("tool_response")
        if isinstance(response, dict) and response.get("error"):  # the event fires for a failed edit too
            return ()
        path = optional(response, "returnDisplay", "filePath") or text(payload, "tool_input", "file_path")
        return ((path, optional(response, "returnDisplay", "originalContent")),)


HOST = Gemini()
