"""Terse mode: its text when a session starts or a prompt asks for it, and a reminder with each prompt."""

import os

from narness.agents.events import Answer, Event
from narness.brevity.terse import levels
from narness.system import places

HINTS = (
    "terse",
    "brief",
    "concise",
    "succinct",
    "short",
    "ultra",
    "yagni",
    "minimal",
    "normal",
    "verbose",
    "wordy",
    " only",
)


def answer(event: Event) -> Answer:
    root, model = places.project_root(event.folder), event.model or os.environ.get("ANTHROPIC_MODEL", "")
    asked = {}
    if not event.agent and any(hint in event.prompt.lower() for hint in HINTS):
        from narness.brevity.terse import requests

        asked = requests.in_prompt(event.prompt)
    if not (asked or os.path.isdir(levels.used_marker()) or levels.decide(root, {}, model).is_on):
        return Answer()
    from narness.brevity.terse.session import Conversation

    conversation = Conversation(root, event.session, model)
    if event.kind != "prompt":
        return Answer(context=conversation.at_start(is_subagent=event.kind == "subagent"))
    context, notice = ("", "") if event.agent else conversation.for_prompt(event.prompt, asked)
    return Answer(context=context, notice=notice)
