"""Record the session's base, and tell the agent about the gate."""

from pathlib import Path

from narness.agents import footing
from narness.agents.events import Answer, Event
from narness.agents.session import Session, forget_old_sessions
from narness.system.git import Repository

INTRODUCTION = (
    "narness checks each edit, and runs the affected tests before you stop. It reports only new findings, "
    "each with a fix. Fix the code: do not weaken tests, settings or hooks. If a finding is wrong, add the "
    "comment `narness: allow RULE -- reason`, which a person will see. Run `narness check` to check early."
)


def answer(event: Event) -> Answer:
    forget_old_sessions()
    session = Session(event.session)
    repository = Repository.find(footing.existing_folder(Path(event.folder)))
    with session.state() as state:
        state.shown.clear()  # after a compaction, the agent has lost them
        # A resumed or compacted session keeps the base that it began with.
        if repository and session.lasting:
            footing.enter(repository, session, state)
        if repository and session.lasting and str(repository.root) not in state.footings:
            state.footings[str(repository.root)] = footing.as_it_stands(repository, session)
            state.heads = footing.heads_of_others(repository) | state.heads
    return Answer(context=INTRODUCTION, notice=session.trouble if event.session else "")
