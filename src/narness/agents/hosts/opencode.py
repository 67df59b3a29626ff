"""OpenCode has plugins and no hook commands. The plugin, `opencode.js`, speaks this dialect for it."""

import json
from collections.abc import Mapping

from narness.agents.events import Answer, Event, Kind, Reply, Result
from narness.agents.hosts.base import APPLIED, Files, Hook, Host, Payload, optional, patched_files, text

TRIMMED = {"bash": "shell", "grep": "search", "websearch": "search", "webfetch": "fetch", "task": "subagent"}


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    settings = ".opencode/plugins/narness.js"
    hooks: Mapping[Kind, Hook] = {
        "start": Hook("session.start"),
        "subagent": Hook("subagent.start"),
        "prompt": Hook("chat.message"),
        "command": Hook("tool.execute.before", ("bash",)),
        "edit": Hook("tool.execute.after", ("write", "edit", "multiedit", "apply_patch", "patch")),
        "read": Hook("tool.execute.after", ("read",)),
        "output": Hook("tool.execute.after", tuple(TRIMMED)),
        "stop": Hook("session.idle"),
    }

    def opened(self, payload: Payload) -> Files:
        path = optional(payload, "tool_input", "filePath")
        return ((path, None),) if path else ()

    def edited(self, payload: Payload) -> Files:
        return self.opened(payload) or patched_files(text(payload, "tool_input", "patchText"))

    def returned(self, event: Event, payload: Payload) -> Event | None:
        name, output = text(payload, "tool_name"), text(payload, "tool_response", "output")
        failed = bool(payload["tool_response"].get("exit"))
        result = Result(TRIMMED[name], output, failed, optional(payload, "tool_response", "outputPath"))
        return event._replace(command=self.command(payload) if name == "bash" else name, result=result)

    def reply(self, event: Event, answer: Answer) -> Reply:
        answer = answer.with_context_as_block() if event.kind == "stop" else answer
        said = {
            "block": answer.block and (APPLIED if event.kind == "edit" else "") + answer.block,
            "context": "\n".join(filter(None, [self.about_formatting(answer), answer.context])),
            "notice": answer.trouble + answer.notice,
            "replacement": answer.replacement,
        }
        return Reply(stdout=json.dumps({key: value for key, value in said.items() if value}) + "\n")


HOST = OpenCode()
