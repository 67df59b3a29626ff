"""A workspace's filters: proposed, approved, and turned off by complaints."""

import json
from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from narness.brevity.trim import filters
from narness.model.trim import Filter
from narness.rules.lifecycle import Conflict
from narness.rules.model import ID
from narness.server import safe_regex
from narness.server.member_view import MemberView
from narness.server.refusals import Full
from narness.server.tables import StoredFilter, Workspace
from narness.system import schema
from narness.system.errors import Error

MOST_FILTERS = 200  # both of candidates and of approved ones
MOST_PATTERNS = 20
COMPLAINT = 0.25  # of confidence, which starts at 1
LEAST_CONFIDENCE = 0.5
CONFIDENCE_PER_USE = 0.005  # so that rare complaints do not add up for ever

Status = Literal["candidate", "approved", "rejected", "off"]


def filter_of(row: StoredFilter) -> Filter:
    return schema.load(Filter, json.loads(row.body))


def described(row: StoredFilter) -> dict[str, Any]:
    keys = ("status", "proposed_by", "confidence", "complaints", "uses", "saved")
    return {
        **json.loads(row.body),
        "built_in": not row.proposed_by,
        **{key: getattr(row, key) for key in keys},
    }


def seed(session: Session, workspace: Workspace) -> None:
    """Adds the built-in filters, or brings them up to date. What was decided about them stands."""
    stored = {row.id: row for row in session.scalars(select(StoredFilter).filter_by(workspace=workspace.id))}
    for each in filters.built_in().filters:
        row = stored.get(each.id) or StoredFilter(workspace=workspace.id, id=each.id, status="approved")
        if not row.proposed_by and row.body != (body := json.dumps(each._asdict())):
            row.body = body
            workspace.filter_revision += 1
            session.add(row)


def propose(view: MemberView, table: object) -> StoredFilter:
    given = schema.load(Filter, table, "filter")
    if not ID.fullmatch(given.id) or len(given.patterns) > MOST_PATTERNS:
        raise Error(
            f"a filter has an id of small letters, digits and hyphens, and at most {MOST_PATTERNS} patterns"
        )
    for pattern in given.patterns:
        safe_regex.engine(pattern)
    for row in view.rows(StoredFilter, StoredFilter.id == given.id):
        if filter_of(row) != given:
            raise Conflict(f"another filter has the id `{given.id}`")
        return row
    _expect_room(view, "candidate")
    view.record("proposed the filter", given.id)
    body, member = json.dumps(given._asdict()), view.member.name
    row = view.add(StoredFilter(id=given.id, status="candidate", body=body, proposed_by=member))
    view.session.flush()
    return row


def decide(view: MemberView, id: str, *, approved: bool, expected: Status | None = None) -> StoredFilter:
    """`expected` is the status that the caller saw. Its text never changes, so there is no version."""
    row, status = _find(view, id), "approved" if approved else "rejected"
    if row.status != status:
        if expected not in (None, row.status):
            raise Conflict(f"the filter `{id}` is already {row.status}")
        if approved:
            _expect_room(view, "approved")
        _move(view, row, status)
        view.record(f"{status} the filter", id)
    if approved:
        row.confidence = 1
    return row


def count_use(row: StoredFilter, uses: int, saved: int) -> None:
    row.uses += uses
    row.saved += saved
    row.confidence = min(row.confidence + CONFIDENCE_PER_USE * uses, 1)


def built_in_statuses(view: MemberView) -> dict[str, str]:
    return {row.id: row.status for row in view.rows(StoredFilter, StoredFilter.proposed_by.is_(None))}


def complain(view: MemberView, id: str) -> StoredFilter:
    if (row := _find(view, id)).status == "approved":
        row.complaints += 1
        row.confidence -= COMPLAINT
        if row.confidence < LEAST_CONFIDENCE:
            _move(view, row, "off")
            view.record("turned off, by a complaint, the filter", id)
    return row


def _find(view: MemberView, id: str) -> StoredFilter:
    return view.one(StoredFilter, StoredFilter.id == id, f"filter `{id}`")


def _move(view: MemberView, row: StoredFilter, status: str) -> None:
    row.status = status
    view.workspace.filter_revision += 1


def _expect_room(view: MemberView, status: str) -> None:
    if view.count(StoredFilter, StoredFilter.status == status) >= MOST_FILTERS:
        raise Full(f"a workspace has at most {MOST_FILTERS} filters that are {status}")
