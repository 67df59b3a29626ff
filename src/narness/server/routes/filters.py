"""The filter store, on comb's routes. Its clients call a filter a rule."""

from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from narness.brevity.trim import feedback
from narness.rules import secrets
from narness.server import filter_store
from narness.server.filter_store import Status, described
from narness.server.member_view import Caller
from narness.server.routes import Body, Calling, Count, Data, Name, Paging
from narness.server.tables import Miss, StoredFilter

router = APIRouter()


class Compression(BaseModel):
    command: str = ""
    output: str
    exit_code: int | None = None


class Complaint(BaseModel):
    rule_id: Name


class Missed(Body):
    command: Name
    uses: Count
    characters: Count


class FilterUse(Body):
    uses: Count
    saved: Count


class FilterUsage(Body):
    filters: Annotated[dict[Name, FilterUse], Field(max_length=filter_store.MOST_FILTERS * 2)]


@router.post("/compress")
def compress(caller: Calling, request: Request, given: Compression) -> Data:
    text = given.output.encode(errors="replace").decode()
    output, id = request.app.state.compressor.compress(
        caller, given.command, text, failed=bool(given.exit_code)
    )
    return {"output": output, "rule_id": id}


@router.get("/rules")
def approved(caller: Calling) -> list[Data]:
    return _having(caller, "approved")


@router.post("/rules", status_code=201)
def propose(caller: Calling, table: Data) -> Data:
    with caller.writing() as view:
        return described(filter_store.propose(view, table))


@router.get("/rules/candidates")
def candidates(caller: Calling) -> list[Data]:
    return _having(caller, "candidate")


@router.post("/rules/{id}/approve")
def approve(caller: Calling, id: str, expected_status: Status | None = None) -> Data:
    with caller.deciding() as view:
        return described(filter_store.decide(view, id, approved=True, expected=expected_status))


@router.post("/rules/{id}/reject")
def reject(caller: Calling, id: str, expected_status: Status | None = None) -> Data:
    with caller.deciding() as view:
        return described(filter_store.decide(view, id, approved=False, expected=expected_status))


@router.post("/complain")
def complain(caller: Calling, complaint: Complaint) -> Data:
    with caller.writing() as view:
        return described(filter_store.complain(view, complaint.rule_id))


@router.post("/filter-usage")
def report_usage(caller: Calling, usage: FilterUsage) -> Data:
    """Adds the uses in a linked clone since its last report."""
    with caller.writing() as view:
        for row in view.rows(StoredFilter, StoredFilter.id.in_(usage.filters)):
            filter_store.count_use(row, usage.filters[row.id].uses, usage.filters[row.id].saved)
    return {}


@router.get("/misses")
def misses(caller: Calling, request: Request, page: Paging) -> list[Data]:
    """The largest first."""
    request.app.state.statistics.flush()
    with caller.reading() as view:
        rows = view.top(Miss, Miss.characters, page.limit)
        return [{"command": row.command, "uses": row.uses, "characters": row.characters} for row in rows]


@router.post("/misses", status_code=202)
def report_misses(
    caller: Calling, request: Request, missed: Annotated[list[Missed], Field(max_length=200)]
) -> Data:
    for each in missed:
        name = feedback.name_of(secrets.redacted(each.command))
        request.app.state.statistics.count_miss(caller.member.workspace, name, each.uses, each.characters)
    return {}


def _having(caller: Caller, status: str) -> list[Data]:
    with caller.reading() as view:
        return list(map(described, view.rows(StoredFilter, StoredFilter.status == status)))
