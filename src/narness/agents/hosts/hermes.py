"""Hermes loads this as a plugin, into a process that serves many sessions on many threads.

So nothing here touches the process's folder, environment or signals. A callback with nothing to say returns
None, since the first plugin that returns a string silences the others.
"""

import json
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from narness.agents import dispatch
from narness.agents.events import Answer, Event, Kind, Result
from narness.agents.hosts.base import APPLIED, Files, Host, Payload, text

EDITING_TOOLS = ("write_file", "patch")
TRIMMED = {
    "search_files": "search",
    "web_search": "search",
    "web_extract": "fetch",
    "delegate_task": "subagent",
}
REMOTE = "narness checks no edits here: Hermes's terminal backend is not `local`."

log = logging.getLogger(__name__)


@dataclass
class Conversation:
    parent: str = ""  # for a subagent, the session that it works for
    started: bool = False
    judged: bool = False  # the gate has let this turn end
    notices: list[str] = field(default_factory=list)  # for the person, when the turn ends


class Plugin:
    def __init__(self) -> None:
        self._conversations: defaultdict[str, Conversation] = defaultdict(Conversation)

    def pre_llm_call(self, call: Payload) -> Payload | None:
        """Stands in for `on_session_start`, which cannot add context and misses a resumed session."""
        conversation = self._conversation(call)
        conversation.judged = False
        answer = Answer()
        if not conversation.started:
            conversation.started = True
            answer = self._answer("subagent" if conversation.parent else "start", call)
        prompt = text(call, "user_message", default="")
        context = answer.followed_by(self._answer("prompt", call, prompt=prompt)).context
        return {"context": context} if context else None

    def pre_tool_call(self, call: Payload) -> Payload | None:
        if call.get("tool_name") != "terminal":
            return None
        block = self._answer("command", call, command=text(call, "args", "command", default="")).block
        return {"action": "block", "message": block} if block else None

    def transform_terminal_output(self, call: Payload) -> str | None:
        result = Result("shell", text(call, "output"), failed=bool(call.get("returncode")))
        trimmed: str | None = self._answer(
            "output", call, command=text(call, "command"), result=result
        ).replacement
        return trimmed

    def transform_tool_result(self, call: Payload) -> str | None:
        name = text(call, "tool_name", default="")
        if tool := "mcp" if name.startswith("mcp_") and "file" not in name else TRIMMED.get(name):
            return self._trimmed(call, name, tool)
        if call.get("tool_name") not in (*EDITING_TOOLS, "read_file"):
            return None
        result = json.loads(text(call, "result"))
        if result.get("error"):
            return None
        kind: Kind = "edit" if call["tool_name"] in EDITING_TOOLS else "read"
        answer = self._answer(kind, call, files=_edited(call, result))
        said = (APPLIED + answer.block if answer.block else Host().about_formatting(answer)) + answer.context
        # It stays JSON: Hermes reads it again to learn whether the edit landed.
        return json.dumps({**result, "narness": said}, ensure_ascii=False) if said else None

    def pre_verify(self, call: Payload) -> Payload | None:
        conversation = self._conversation(call)
        block = "" if conversation.parent else self._answer("stop", call).with_context_as_block().block
        conversation.judged = not block
        return {"action": "continue", "message": block} if block else None

    def transform_llm_output(self, call: Payload) -> str | None:
        """The turn's end. Hermes skips `pre_verify` after shell edits alone, and after its last nudge."""
        conversation = self._conversation(call)
        if not (conversation.judged or conversation.parent):
            self._answer("stop", call, final=True)
        notices, conversation.notices = conversation.notices, []
        if not (said := "\n".join(dict.fromkeys(notices))):
            return None
        if call.get("platform") == "cli":  # it has streamed the response already
            print(said, file=sys.stderr)
        return f"{text(call, 'response_text')}\n\n{said}"

    def subagent_start(self, call: Payload) -> None:
        parent = text(call, "parent_session_id", default="")
        child = self._conversations[text(call, "child_session_id", default="")]
        child.parent = self._conversations[parent].parent or parent

    def on_session_finalize(self, call: Payload) -> None:
        self._conversations.pop(_session(call), None)

    def harmless(self, hook: Callable[[Payload], object]) -> Callable[..., object]:
        """The hook as Hermes calls it. A failure is told to the person, and never raised."""

        def callback(**call: Any) -> object:
            try:
                return hook(call)
            except Exception as error:
                self._tell(call, f"narness could not answer {hook.__name__}: {error!r}")
                return None

        return callback

    def _trimmed(self, call: Payload, name: str, tool: str) -> str | None:
        try:
            response = json.loads(text(call, "result"))
        except ValueError:  # trimming such a text whole could cut a part that Hermes reads again
            return None
        trimmed = self._answer("output", call, command=name, result=Result(tool, response)).replacement
        return json.dumps(trimmed, ensure_ascii=False) if trimmed else None

    def _answer(self, kind: Kind, call: Payload, **details: Any) -> Answer:
        if kind not in ("command", "output") and os.environ.get("TERMINAL_ENV", "local") != "local":
            answer = Answer(trouble=REMOTE if kind == "start" else "")
        else:
            own, parent = _session(call), self._conversation(call).parent
            model = text(call, "model", default="")
            event = Event(kind, _folder(call), parent or own, parent and own, model=model, **details)
            answer = dispatch.answer(event)
        if notice := answer.trouble + answer.notice:
            self._tell(call, notice.rstrip())
        return answer

    def _tell(self, call: Payload, notice: str) -> None:
        log.warning("%s", notice)
        self._conversations[self._conversation(call).parent or _session(call)].notices.append(notice)

    def _conversation(self, call: Payload) -> Conversation:
        return self._conversations[_session(call)]


def register(context: Any) -> None:
    plugin = Plugin()
    for hook in (
        plugin.pre_llm_call,
        plugin.pre_tool_call,
        plugin.transform_terminal_output,
        plugin.transform_tool_result,
        plugin.pre_verify,
        plugin.transform_llm_output,
        plugin.subagent_start,
        plugin.on_session_finalize,
    ):
        context.register_hook(hook.__name__, plugin.harmless(hook))


def _session(call: Payload) -> str:
    return text(call, "session_id", default="")


def _folder(call: Payload) -> str:
    """Where the agent is, which Hermes tells no hook and which need not be where the process is."""
    terminal, runtime = sys.modules.get("tools.terminal_tool"), sys.modules.get("agent.runtime_cwd")
    folder = (
        (terminal and terminal.get_session_cwd(call.get("task_id") or _session(call)))
        or (runtime and runtime.resolve_agent_cwd())
        or os.environ.get("TERMINAL_CWD", "")
    )
    workdir = text(call, "args", "workdir", default="")
    return os.path.abspath(os.path.join(os.path.expanduser(folder), os.path.expanduser(workdir)))


def _edited(call: Payload, result: Payload) -> Files:
    """Hermes lists every file of a patch there: added, deleted and moved ones too."""
    paths = result.get("files_modified") or [text(call, "args", "path")]
    return tuple((os.path.join(_folder(call), path), None) for path in paths)
