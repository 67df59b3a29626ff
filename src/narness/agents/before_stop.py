"""The commit moment, on all that the agent changed, before it may stop."""

import time
from pathlib import Path

from narness.agents import pauses, session_base
from narness.agents.events import Answer, Event
from narness.agents.record import Record
from narness.agents.session import Session, SessionBase
from narness.system.files import digest, stamp
from narness.system.git import Repository

STILL_RED = "narness: the gate is still red. `narness check --moment commit` shows why."


def answer(event: Event) -> Answer:
    session, is_pause = Session(event.session), pauses.is_pause(event)
    with session.state() as state:
        visited = dict.fromkeys(map(Path, [event.folder, *session.commands()]))
        for repository in filter(
            None, (Repository.find(session_base.existing_folder(each)) for each in visited)
        ):
            if not state.bases:
                state.bases[str(repository.root)] = session_base.at_head(repository)
            session_base.enter(repository, session, state)
    keys = {root: _key(root, each) for root, each in state.bases.items() if Path(root).is_dir()}
    unsettled = {root: key for root, key in keys.items() if key != state.bases[root].settled}
    for root in keys.keys() - unsettled.keys():
        Record(event.session).came_back(root)
    if not unsettled:
        with session.state() as state:
            state.blocks = 0
            for each in state.bases.values() if session.commands() else ():
                each.settled_at = time.time()
        return Answer()
    if repr(unsettled) == state.abandoned:
        return Answer(notice=STILL_RED)
    if is_pause:
        return Answer(notice=pauses.NOTICE)
    from narness.agents import stop_gate

    return stop_gate.judge(session, {root: state.bases[root] for root in unsettled}, unsettled, event)


def _key(root: str, standing: SessionBase) -> str:
    if standing.base and (repository := Repository.find(Path(root))):
        return session_base.key(repository, standing)
    return digest([stamp(path) for path in standing.paths or ()])
