"""A workspace's filters: proposed, approved, and turned off by complaints."""

import json
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from narness.brevity.trim import filters
from narness.model.trim import Filter
from narness.rules.lifecycle import Conflict
from narness.rules.model import ID
from narness.server import linear
from narness.server.office import Office
from narness.server.refusals import Full
from narness.server.tables import StoredFilter, Workspace
from narness.system import schema
from narness.system.errors import Error

MOST_FILTERS = 200  # both of candidates and of approved ones
MOST_PATTERNS = 20
COMPLAINT = 0.25  # of confidence, which starts at 1
LEAST_CONFIDENCE = 0.5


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


def propose(office: Office, table: object) -> StoredFilter:
    given = schema.load(Filter, table, "filter")
    if not ID.fullmatch(given.id) or len(given.patterns) > MOST_PATTERNS:
        raise Error(
            f"a filter has an id of small letters, digits and hyphens, and at most {MOST_PATTERNS} patterns"
        )
    for pattern in given.patterns:
        linear.engine(pattern)
    for row in office.rows(StoredFilter, StoredFilter.id == given.id):
        if filter_of(row) != given:
            raise Conflict(f"another filter has the id `{given.id}`")
        return row
    _expect_room(office, "candidate")
    office.record("proposed the filter", given.id)
    body, member = json.dumps(given._asdict()), office.member.name
    row = office.add(StoredFilter(id=given.id, status="candidate", body=body, proposed_by=member))
    office.session.flush()
    return row


def decide(office: Office, id: str, *, approved: bool) -> StoredFilter:
    """A filter's text never changes, so there is no version to expect."""
    row = _find(office, id)
    if approved:
        _expect_room(office, "approved")
        row.confidence = 1
    _move(office, row, "approved" if approved else "rejected")
    office.record(f"{row.status} the filter", id)
    return row


def complain(office: Office, id: str) -> StoredFilter:
    if (row := _find(office, id)).status == "approved":
        row.complaints += 1
        row.confidence -= COMPLAINT
        if row.confidence < LEAST_CONFIDENCE:
            _move(office, row, "off")
            office.record("turned off, by a complaint, the filter", id)
    return row


def _find(office: Office, id: str) -> StoredFilter:
    return office.one(StoredFilter, StoredFilter.id == id, f"filter `{id}`")


def _move(office: Office, row: StoredFilter, status: str) -> None:
    row.status = status
    office.workspace.filter_revision += 1


def _expect_room(office: Office, status: str) -> None:
    if office.count(StoredFilter, StoredFilter.status == status) >= MOST_FILTERS:
        raise Full(f"a workspace has at most {MOST_FILTERS} filters that are {status}")
