"""What the routes share. docs/guides/server.md lists them."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from narness.server.member_view import Caller, Page
from narness.server.tables import Owned

PAGE_SIZE = 500
LARGEST = 2**31 - 1

Data = dict[str, Any]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Count = Annotated[int, Field(ge=0, le=LARGEST)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


async def _caller(request: Request) -> Caller:
    return Caller(request.app.state.database, request.state.member)


async def _page(
    after: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    limit: Annotated[int, Query(ge=1, le=PAGE_SIZE)] = PAGE_SIZE,
) -> Page:
    return Page(after, limit)


Calling = Annotated[Caller, Depends(_caller)]
Paging = Annotated[Page, Depends(_page)]


def following(rows: Sequence[Owned], page: Page) -> int | None:
    """The `after` of the next page, if there may be one."""
    return rows[-1].number if len(rows) == page.limit else None
