"""A person's prompt, read for corrections if narness is to learn."""

from narness.agents.events import Answer, Event
from narness.rules import learning
from narness.system import places


def answer(event: Event) -> Answer:
    root = places.project_root(event.folder)
    if event.agent or not learning.decide(root).on:  # a subagent's prompt is no person's
        return Answer()
    from narness.rules import remarks

    if not (made := remarks.in_message(event.prompt)):
        return Answer()
    from pathlib import Path

    from narness.rules import noticing

    outcome = noticing.follow(Path(root), event.session, made)
    return Answer(context=outcome.for_agent, notice=outcome.for_person)
