"""Record the session's base, and tell the agent about the gate."""

from pathlib import Path

from narness.agents import session_base
from narness.agents.events import Answer, Event
from narness.agents.record import Record
from narness.agents.session import Session, forget_old_sessions
from narness.gate import overview
from narness.system.display import some
from narness.system.errors import Error
from narness.system.git import Repository

RULES = (
    "It reports only new findings, each with a fix. Fix the code: do not weaken tests, settings or hooks. "
    "If a finding is wrong, add the comment `narness: allow RULE -- reason`, which a person will see. Run "
    "`narness check` to check early."
)


def answer(event: Event) -> Answer:
    forget_old_sessions()
    session = Session(event.session)
    repository = Repository.find(session_base.existing_folder(Path(event.folder)))
    with session.state() as state:
        state.shown.clear()  # after a compaction, the agent has lost them
        state.warned.clear()
        # A resumed or compacted session keeps the base that it began with.
        if repository and session.lasting:
            session_base.enter(repository, session, state)
            if str(repository.root) not in state.bases:
                state.bases[str(repository.root)] = session_base.as_it_stands(repository, session)
                state.heads = session_base.heads_of_others(repository) | state.heads
    if repository:
        Record(event.session).started(str(repository.root))
    return Answer(context=_introduction(repository), notice=session.trouble if event.session else "")


def _introduction(repository: Repository | None) -> str:
    """It promises only what will run."""
    if not repository:
        return f"narness checks each edit of a project's files. {RULES}"
    try:
        at_edit, at_stop = overview.of_moments(repository.root, "edit", "commit")
    except Error as error:
        return f"narness can check nothing here, so check your work yourself: {error}"
    unread = [each.language for each in at_stop if 2 * each.unread > each.files]
    unrun = [each.language for each in at_stop if each.tests_unrun and each.language not in unread]
    gaps = [f"check {some(unread)}" for _ in unread[:1]] + [f"run the {some(unrun)} tests" for _ in unrun[:1]]
    warning = f" It cannot {' or '.join(gaps)}: do that yourself." if gaps else ""
    if at_stop and not any(each.tools or each.runners for each in at_stop):
        return f"narness guards this repository's hooks and settings.{warning}"
    checks = "each edit" if not at_edit or any(each.tools for each in at_edit) else "your work when you stop"
    tests = ", and runs the affected tests before you stop" if any(each.runners for each in at_stop) else ""
    return f"narness checks {checks}{tests}.{warning} {RULES}"
