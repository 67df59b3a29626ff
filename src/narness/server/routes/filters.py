"""The filter store, on comb's routes. Its clients call a filter a rule."""

from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from narness.brevity.trim import feedback
from narness.rules import secrets
from narness.server import filter_store
from narness.server.filter_store import described
from narness.server.office import Door
from narness.server.routes import Body, Count, Data, Entrance, Name, Paging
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


@router.post("/compress")
def compress(door: Entrance, request: Request, given: Compression) -> Data:
    text = given.output.encode(errors="replace").decode()
    output, id = request.app.state.compressor.compress(
        door, given.command, text, failed=bool(given.exit_code)
    )
    return {"output": output, "rule_id": id}


@router.get("/rules")
def approved(door: Entrance) -> list[Data]:
    return _having(door, "approved")


@router.post("/rules", status_code=201)
def propose(door: Entrance, table: Data) -> Data:
    with door.writing() as office:
        return described(filter_store.propose(office, table))


@router.get("/rules/candidates")
def candidates(door: Entrance) -> list[Data]:
    return _having(door, "candidate")


@router.post("/rules/{id}/approve")
def approve(door: Entrance, id: str) -> Data:
    with door.deciding() as office:
        return described(filter_store.decide(office, id, approved=True))


@router.post("/rules/{id}/reject")
def reject(door: Entrance, id: str) -> Data:
    with door.deciding() as office:
        return described(filter_store.decide(office, id, approved=False))


@router.post("/complain")
def complain(door: Entrance, complaint: Complaint) -> Data:
    with door.writing() as office:
        return described(filter_store.complain(office, complaint.rule_id))


@router.get("/misses")
def misses(door: Entrance, request: Request, page: Paging) -> list[Data]:
    """The largest first."""
    request.app.state.statistics.flush()
    with door.reading() as office:
        rows = office.top(Miss, Miss.characters, page.limit)
        return [{"command": row.command, "uses": row.uses, "characters": row.characters} for row in rows]


@router.post("/misses", status_code=202)
def report_misses(
    door: Entrance, request: Request, missed: Annotated[list[Missed], Field(max_length=200)]
) -> Data:
    for each in missed:
        name = feedback.name_of(secrets.redacted(each.command))
        request.app.state.statistics.count_miss(door.member.workspace, name, each.uses, each.characters)
    return {}


def _having(door: Door, status: str) -> list[Data]:
    with door.reading() as office:
        return list(map(described, office.rows(StoredFilter, StoredFilter.status == status)))
