"""Cursor answers in JSON alone. It also runs Claude Code's hooks, under its own names for the events."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from narness.agents.events import Answer, Event, Kind, Reply
from narness.agents.hosts.base import RELAY, Files, Hook, Host, Payload, optional, text
from narness.system import sessions

RELAY_LEAD = f"{RELAY} They can read it here, so change nothing, and end your turn in one line.\n\n"
RELAYED = "relayed"  # a folder in the session's: an entry for each notice that was sent in this turn
MOST_RELAYS = 2  # the second tells of what the agent did in answer to the first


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
        event = super().read(payload)
        if event and event.kind == "stop":
            return event._replace(final=not event.first_try and bool(_relayed(event)))
        return event

    def common(self, kind: Kind, payload: Payload) -> Event:
        roots = payload.get("workspace_roots")
        root = str(roots[0]) if isinstance(roots, list) and roots else "."
        folder = os.path.abspath(os.path.join(root, text(payload, "cwd", default="")))
        session, model = (text(payload, key, default="") for key in ("conversation_id", "model"))
        return Event(kind, folder, session, model=model)

    def edited(self, payload: Payload) -> Files:
        return ((optional(payload, "tool_input", "path") or text(payload, "tool_input", "file_path"), None),)

    def reply(self, event: Event, answer: Answer) -> Reply:
        answer = answer.with_context_as_block() if event.kind == "stop" else answer
        said = {}
        if event.kind == "stop" and not event.final:
            _forget_relays(event)
        if answer.block and event.kind == "command":
            said = {"permission": "deny", "user_message": answer.block, "agent_message": answer.block}
        elif answer.block and event.kind == "stop":
            said = {"followup_message": answer.block}
        elif event.kind == "stop" and _may_relay(event, answer):
            said = {"followup_message": RELAY_LEAD + answer.trouble + answer.notice}
        elif context := "\n".join(
            filter(None, [answer.block or self.about_formatting(answer), answer.context])
        ):
            said = {"additional_context": context}
        code = 1 if answer.trouble and not said else 0
        return Reply(code, json.dumps(said) + "\n" if said else "", answer.trouble + answer.notice)


def _may_relay(event: Event, answer: Answer) -> bool:
    """A person sees only a follow-up message. That starts a turn, whose stop must not send it again."""
    from narness.agents.before_stop import STILL_RED

    earlier = _relayed(event)
    notice = answer.trouble + answer.notice
    # Trouble comes back at every stop, with other timings in it.
    name = "trouble" if answer.trouble else sessions.name_for(notice)
    is_news = not earlier or (notice != STILL_RED and name not in earlier and len(earlier) < MOST_RELAYS)
    if not (notice and is_news):
        _forget_relays(event)
        return False
    if event.session:
        with suppress(OSError):
            os.makedirs(os.path.join(_relays(event), name))
            return True
    return event.first_try  # nothing can be remembered


def _relayed(event: Event) -> list[str]:
    with suppress(OSError):
        return os.listdir(_relays(event))
    return []


def _forget_relays(event: Event) -> None:
    import shutil

    shutil.rmtree(_relays(event), ignore_errors=True)


def _relays(event: Event) -> str:
    return os.path.join(sessions.folder(event.session), RELAYED)


HOST = Cursor()
