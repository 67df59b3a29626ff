"""Cursor answers in JSON alone. It also runs Claude Code's hooks, under its own names for the events."""

import json
import os
from collections.abc import Mapping

from narness.agents.events import Answer, Event, Kind, Reply
from narness.agents.hosts.base import Files, Hook, Host, Payload, optional, text


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    settings = ".cursor/hooks.json"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("sessionStart"),
        "prompt": Hook("beforeSubmitPrompt"),
        "command": Hook("preToolUse", ("Shell",)),
        "edit": Hook("postToolUse", ("Write", "Edit", "StrReplace", "Delete")),
        "read": Hook("postToolUse", ("Read",)),
        "stop": Hook("stop"),
    }

    def read(self, payload: Payload) -> Event | None:
        name = payload.get("hook_event_name")
        if name == "beforeShellExecution":
            return self.common("command", payload)._replace(command=text(payload, "command"))
        if name == "stop" and payload.get("status", "completed") != "completed":
            return None  # the person stopped the agent
        return super().read(payload)

    def common(self, kind: Kind, payload: Payload) -> Event:
        roots = payload.get("workspace_roots")
        root = str(roots[0]) if isinstance(roots, list) and roots else "."
        folder = os.path.abspath(os.path.join(root, text(payload, "cwd", default="")))
        session, model = (text(payload, key, default="") for key in ("conversation_id", "model"))
        return Event(kind, folder, session, model=model)

    def edited(self, payload: Payload) -> Files:
        return ((optional(payload, "tool_input", "path") or text(payload, "tool_input", "file_path"), None),)

    def reply(self, event: Event, answer: Answer) -> Reply:
        answer = answer.holding() if event.kind == "stop" else answer
        said = {}
        if answer.block and event.kind == "command":
            said = {"permission": "deny", "user_message": answer.block, "agent_message": answer.block}
        elif answer.block and event.kind == "stop":
            said = {"followup_message": answer.block}
        elif context := "\n".join(
            filter(None, [answer.block or self.about_formatting(answer), answer.context])
        ):
            said = {"additional_context": context}
        code = 1 if answer.trouble and not said else 0
        return Reply(code, json.dumps(said) + "\n" if said else "", answer.trouble + answer.notice)


HOST = Cursor()
