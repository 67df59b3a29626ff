"""The team's rules and the person's memory, told to the agent as they come to matter."""

import os

from narness.agents.events import Answer, Event
from narness.rules import folders
from narness.system import places
from narness.system.display import notices


def answer(event: Event) -> Answer:
    root = places.project_root(event.folder)
    if not folders.might_hold_rules(root):
        return Answer()
    from pathlib import Path

    from narness.rules import catalogue, delivery, receipts

    found = catalogue.of_project(Path(root))
    to_agent = delivery.Delivery(Path(root), found.unchecked, event.session, event.agent)
    if event.kind == "prompt":
        return Answer(
            context=to_agent.for_prompt(event.prompt),
            notice=notices(receipts.news(Path(root), with_decisions=False)),
        )
    if event.kind == "subagent":
        return Answer(context=to_agent.at_start(forgotten=True))
    if event.kind == "start":
        news = [*(f"a rule is skipped: {each}" for each in found.troubles), *receipts.news(Path(root))]
        return Answer(context=to_agent.at_start(forgotten=not event.resumed), notice=notices(news))
    paths = [os.path.relpath(os.path.realpath(file), root) for file, _ in event.files]
    meddled = [path for path in paths if event.kind == "edit" and path.startswith(f"{folders.SHARED}/")]
    return Answer(
        context=to_agent.for_files([path for path in paths if not path.startswith("../")]),
        notice=notices(
            [f"the agent edited {path}, which only a person's decision should" for path in meddled]
        ),
    )
