"""The dialect that Claude Code began and that others follow. An adapter overrides where its host departs."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from narness.agents.events import Answer, Event, Kind, Reply
from narness.system.errors import Error

BLOCK = 2
APPLIED = "The edit was applied. narness then found:\n"
# How narness's own words begin, which some hosts send back as if the person had typed them.
RELAY = "narness has a message for the person."
OWN_PROMPTS = ("narness: not done yet.", "narness: the gate passed.", RELAY)

Payload = dict[str, Any]
Files = tuple[tuple[str, str | None], ...]


class Hook(NamedTuple):
    event: str
    tools: tuple[str, ...] = ()  # for an event about a tool call, the tools that matter

    def is_about(self, tool: str) -> bool:
        prefixes = tuple(each.removesuffix(".*") for each in self.tools if each.endswith(".*"))
        return not self.tools or tool in self.tools or tool.startswith(prefixes)


class Host:
    name: str
    title: str
    settings: str  # the project's file that registers hooks
    hooks: Mapping[Kind, Hook]
    replaces_result = False  # feedback takes the place of what the editing tool said
    takes_context_at_stop = False  # and gives the agent another turn for it
    # An event may come by two routes. For the other kinds, answering twice is cheaper than remembering.
    answered_once: tuple[Kind, ...] = ("start", "edit", "stop")

    def read(self, payload: Payload) -> Event | None:
        """None for an event that is none of narness's business."""
        name, tool = text(payload, "hook_event_name"), text(payload, "tool_name", default="")
        for kind, hook in self.hooks.items():
            if hook.event == name and hook.is_about(tool):
                return self._detailed(self.common(kind, payload), payload)
        return None

    def _detailed(self, event: Event, payload: Payload) -> Event | None:
        match event.kind:
            case "start":
                return event._replace(resumed=payload.get("source") == "resume")
            case "stop":
                is_first = payload.get("stop_hook_active") is False or payload.get("loop_count") == 0
                return event._replace(first_try=is_first)
            case "prompt":
                prompt = text(payload, "prompt", default="")
                return None if prompt.startswith(OWN_PROMPTS) else event._replace(prompt=prompt)
            case "command":
                return event._replace(command=self.command(payload))
            case "output":
                return self.returned(event, payload)
            case "read" | "edit":
                files = self.edited(payload) if event.kind == "edit" else self.opened(payload)
                return event._replace(files=tuple((os.path.join(event.folder, p), old) for p, old in files))
        return event

    def common(self, kind: Kind, payload: Payload) -> Event:
        folder = os.path.abspath(text(payload, "cwd", default="."))
        session, agent, model = (
            text(payload, key, default="") for key in ("session_id", "agent_id", "model")
        )
        return Event(kind, folder, session, agent, model=model)

    def edited(self, payload: Payload) -> Files:
        raise NotImplementedError

    def returned(self, event: Event, payload: Payload) -> Event | None:
        raise NotImplementedError

    def opened(self, payload: Payload) -> Files:
        path = optional(payload, "tool_input", "file_path") or optional(payload, "tool_input", "path")
        return ((path, None),) if path else ()

    def command(self, payload: Payload) -> str:
        return text(payload, "tool_input", "command")

    def reply(self, event: Event, answer: Answer) -> Reply:
        if event.kind == "stop" and not self.takes_context_at_stop:
            answer = answer.with_context_as_block()
        said: Payload = {"systemMessage": answer.notice} if answer.notice else {}
        context = "\n".join(filter(None, [self.about_formatting(answer), answer.context]))
        given = {"additionalContext": context, "updatedToolOutput": answer.replacement}
        if specific := {key: value for key, value in given.items() if value}:
            said["hookSpecificOutput"] = {"hookEventName": self.hooks[event.kind].event, **specific}
        if answer.block:
            applied = APPLIED if self.replaces_result and event.kind == "edit" else ""
            told = json.dumps({"systemMessage": answer.notice}) + "\n" if answer.notice else ""
            return Reply(BLOCK, told, applied + answer.block + answer.context + answer.notice)
        stdout = json.dumps(said) + "\n" if said else ""
        if answer.trouble:
            return Reply(1, stdout if answer.context else "", answer.trouble + answer.notice)
        return Reply(stdout=stdout)

    def failure(self, message: str) -> Reply:
        """For an event that could not be read. It must block nothing."""
        return Reply(1, stderr=message)

    def about_formatting(self, answer: Answer) -> str:
        """An agent that is not told would aim its next edit at text that is gone."""
        return f"narness formatted {', '.join(answer.formatted)}." if answer.formatted else ""


def patched_files(patch: str) -> Files:
    """From the headers of a patch. A line of content starts with a space, a plus or a minus."""
    paths = re.findall(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)", patch, re.MULTILINE)
    return tuple((path, None) for path in dict.fromkeys(paths))


def text(payload: Any, *keys: str, default: str | None = None) -> str:
    """A string from a payload. Without a default, its absence is an error."""
    found = optional(payload, *keys)
    if found is None and default is None:
        raise Error(f"the hook's payload has no text at `{'.'.join(keys)}`")
    return found or default or ""


def optional(payload: Any, *keys: str) -> str | None:
    for key in keys:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, str) else None
