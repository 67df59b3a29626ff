"""GitHub Copilot's CLI, cloud agent and VS Code. The first and the last also run Claude Code's hooks.

Every answer is JSON with exit code 0: in the CLI any other code denies a tool call, and none holds a stop.
The CLI reads most keys at the top of an answer and VS Code under `hookSpecificOutput`, so both are given.
"""

import json
import os
from collections.abc import Mapping

from narness.agents.events import Answer, Event, Kind, Reply
from narness.agents.hosts.base import APPLIED, Files, Hook, Host, Payload, optional, patched_files, text
from narness.system.errors import Error

IN_THE_CLI = "COPILOT_PROJECT_DIR"  # a variable that the CLI sets for hooks
# Under events that are spelt as Claude Code's, the CLI gives its tools Claude Code's names too.
VS_CODE_EDITS = (
    "create_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "edit_notebook_file",
    "apply_patch",
    "editFiles",
)


class Copilot(Host):
    name = "copilot"
    title = "GitHub Copilot"
    settings = ".github/hooks/narness.json"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("SessionStart"),
        "subagent": Hook("SubagentStart"),
        "prompt": Hook("UserPromptSubmit"),
        "command": Hook("PreToolUse", ("Bash", "run_in_terminal", "send_to_terminal")),
        "edit": Hook("PostToolUse", ("Edit", "Write", *VS_CODE_EDITS)),
        "read": Hook("PostToolUse", ("Read", "read_file")),
        "stop": Hook("Stop"),
    }
    answered_once = ("start", "subagent", "prompt", "edit", "stop")

    def read(self, payload: Payload) -> Event | None:
        if "agentName" in payload and "hook_event_name" not in payload:  # the CLI has one spelling of this
            return self.common("subagent", payload)
        event = super().read(payload)
        if event and event.kind == "stop" and "parent_agent_id" in payload:
            return None  # a subagent's work is judged when the main agent stops
        if event and event.kind == "edit" and optional(payload, "tool_input", "command") == "view":
            return event._replace(kind="read")  # one tool both shows and edits
        return event

    def common(self, kind: Kind, payload: Payload) -> Event:
        event = super().common(kind, payload)
        return event._replace(session=optional(payload, "parent_agent_id") or event.session)

    def opened(self, payload: Payload) -> Files:
        given = payload.get("tool_input")
        if not isinstance(given, dict):
            return ()
        lists = [given.get(key) for key in ("replacements", "files")]
        parts = [given, *(part for each in lists if isinstance(each, list) for part in each)]
        paths = (optional(each) or optional(each, "path") or optional(each, "filePath") for each in parts)
        return tuple((path, None) for path in dict.fromkeys(paths) if path)

    def edited(self, payload: Payload) -> Files:
        patches = (optional(payload, "tool_input", *key) for key in ([], ["input"], ["patch"], ["command"]))
        if not (files := self.opened(payload) or patched_files("\n".join(filter(None, patches)))):
            raise Error(f"the hook's payload names no file that `{text(payload, 'tool_name')}` edited")
        return files

    def reply(self, event: Event, answer: Answer) -> Reply:
        answer = answer.with_context_as_block() if event.kind == "stop" else answer
        said: Payload = {}
        if answer.block and event.kind == "command":
            said = {"permissionDecision": "deny", "permissionDecisionReason": answer.block}
        elif answer.block and event.kind == "stop":
            said = {"decision": "block", "reason": answer.block}
        else:
            lead = APPLIED + answer.block if answer.block else self.about_formatting(answer)
            if context := "\n".join(filter(None, [lead, answer.context])):
                said = {"additionalContext": context}
        if said:
            said["hookSpecificOutput"] = {"hookEventName": self.hooks[event.kind].event, **said}
        return _with_notice(said, answer.trouble + answer.notice)

    def failure(self, message: str) -> Reply:
        return _with_notice({}, message)


def _with_notice(said: Payload, notice: str) -> Reply:
    """The CLI shows a person only lines of progress, which VS Code could not parse."""
    lines = [said]
    if notice and IN_THE_CLI in os.environ:
        lines.insert(0, {"type": "progress", "message": notice.rstrip()})
    elif notice:
        said["systemMessage"] = notice
    return Reply(0, "".join(f"{json.dumps(line)}\n" for line in lines if line), notice)


HOST = Copilot()
