"""The edit moment, on the files that the agent has just edited."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from narness.agents import catches, feedback, notices, session_base
from narness.agents.events import Answer, Event
from narness.agents.record import Record
from narness.agents.session import Session
from narness.gate import run
from narness.gate.report import Report
from narness.gate.request import Request
from narness.reports import text, wording
from narness.system.files import stamp
from narness.system.git import Repository


def answer(event: Event, request: Request | None = None) -> Answer:
    """`request` carries the flags of `narness check --fast`."""
    session = Session(event.session)
    originals = {Path(path).resolve(): original for path, original in event.files}
    request = replace(
        request or Request(Path(event.folder), moment="edit"),
        agent=True,
        fix=True,
        originals={file: original for file, original in originals.items() if original is not None},
    )
    by_repository = defaultdict(list)
    for file in originals:
        if ".git" not in file.parts:
            folder = session_base.existing_folder(file.parent)
            by_repository[Repository.find(folder) or folder].append(file)
    report = feedback.joined(
        [_check(where, edited, session, request) for where, edited in by_repository.items()]
    )

    with session.state() as state:
        known = frozenset(state.shown.get(event.agent, ()))
        block = feedback.of(report, known=known) if report.verdict == "fail" else ""
        found = (finding for result in report.results for finding in result.findings)
        shown = [text.name(each) for each in found if f"{wording.place(each)} " in block]  # not those cut off
        state.shown[event.agent] = shown
        told = state.warned.setdefault(event.agent, [])
        warnings = notices.for_agent(report, told)
    if any(result.status == "error" for result in report.results) and not block:
        return Answer(context=warnings, trouble=f"narness:\n{feedback.of(report)}")
    return Answer(block=block, context="" if block else warnings, formatted=report.fixed)


def _check(where: Repository | Path, edited: list[Path], session: Session, request: Request) -> Report:
    repository = where if isinstance(where, Repository) else None
    root = where.root if isinstance(where, Repository) else where
    with session.state() as state:
        if repository and session.lasting:
            session_base.enter(repository, session, state)
        if session.lasting and str(root) not in state.bases:
            is_visit = bool(state.bases) or not repository
            state.bases[str(root)] = replace(session_base.at_head(repository), paths=[] if is_visit else None)
        standing = state.bases.get(str(root))
        if standing and standing.paths is not None:
            standing.paths = sorted({*standing.paths, *map(str, edited)})
    scope = session_base.scope(repository, standing, session, tuple(edited))
    try:
        report = run.check(replace(request, folder=root, scope=scope))
    finally:  # after any formatting
        with session.state() as state:
            if standing := state.bases.get(str(root)):
                standing.edited |= {str(file): list(stamp(file)) for file in edited}
    catches.count(root, session.name, report)
    Record(session.name).edited(str(root), [os.path.relpath(file, root) for file in edited], report)
    return report
