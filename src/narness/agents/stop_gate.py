"""Whether an agent that changed something may stop, and what the person is told."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from narness.agents import advice, catches, feedback, notices, session_base
from narness.agents.events import Answer, Event
from narness.agents.record import Record
from narness.agents.session import Session, SessionBase
from narness.gate import config, run
from narness.gate.registry import registry
from narness.gate.report import Report
from narness.gate.request import Request
from narness.model.config import Agents
from narness.system.display import count
from narness.system.errors import Error
from narness.system.git import Repository

WAYS_OUT = (
    "Fix the code. If a finding is wrong, waive it with the comment `narness: allow RULE -- reason`, which "
    "the person will see. If the task cannot be done, stop and say so.\n"
)


def judge(
    session: Session, bases: Mapping[str, SessionBase], keys: Mapping[str, str], event: Event
) -> Answer:
    reports = {root: _check(Path(root), standing, session) for root, standing in bases.items()}
    report = feedback.joined(list(reports.values()))
    with session.state() as state:
        for root, each in reports.items():
            if each.verdict == "pass":
                standing = state.bases.setdefault(root, bases[root])
                standing.settled, standing.settled_at = keys[root], time.time()
        red = {root: keys[root] for root, each in reports.items() if each.verdict != "pass"}
        blocks = state.blocks
        # A count that cannot be kept would block for ever.
        may_block = not event.final and (session.lasting or event.first_try)
        blocking = report.verdict == "fail" and may_block and blocks < _most_blocks(Path(next(iter(red))))
        state.blocks = blocks + 1 if blocking else 0
        state.abandoned = repr(red) if report.verdict == "fail" and not blocking else ""
        state.advice_in_turn *= not event.first_try
        can_hear = blocking or (may_block and report.verdict == "pass")
        advised = advice.unheard(
            report, state.advised, can_hear * (advice.MOST_IN_A_TURN - state.advice_in_turn)
        )
        state.advice_in_turn += len(advised)
        news = "" if blocking else notices.for_person(report, state.announced)
    held = blocking and (session.lasting or event.first_try)  # saving the count may have failed just now
    for root, each in reports.items():
        Record(session.name).stopped(root, each, held=held)
    if held:
        told = feedback.of(advice.only(report, advised), before="narness: not done yet.\n", after=WAYS_OUT)
        return Answer(block=told, notice=session.trouble)
    grave = _only_what_is_red(report)
    if report.verdict == "fail":
        after = f" after {count(blocks, 'block')}" if session.lasting else ""
        lead = f"{session.trouble}narness let the agent stop{after}, but the gate is still red:\n"
        return Answer(notice=feedback.of(grave, before=lead) + news)
    if report.verdict == "error":
        return Answer(trouble=feedback.of(grave, before="narness could not check the agent's work:\n") + news)
    notice = news and f"narness: the gate passed, but you should know:\n{news}"
    return Answer(context=advice.told(advised) if session.lasting or event.first_try else "", notice=notice)


def _only_what_is_red(report: Report) -> Report:
    """The notice that follows it has the rest."""
    results = (
        replace(r, findings=tuple(f for f in r.findings if f.severity == "error")) for r in report.results
    )
    return replace(
        report, results=tuple(results), waivers=(), unchecked=report.unchecked if report.strict else ()
    )


def _check(root: Path, standing: SessionBase, session: Session) -> Report:
    repository = Repository.find(root)
    own = session_base.without_others_work(repository, standing, session) if repository else standing
    if not own:
        return Report(base=None)
    scope = session_base.scope(repository, own, session, tuple(map(Path, standing.paths or ())))
    report = run.check(Request(root, scope, moment="commit", skip=("audit",), agent=True))
    catches.count(root, session.name, report)
    return report


def _most_blocks(root: Path) -> int:
    try:
        return config.of_work_tree(root, registry()).agents.stop_blocks
    except Error:  # the agent has broken the configuration, which the report holds against it
        return Agents().stop_blocks
