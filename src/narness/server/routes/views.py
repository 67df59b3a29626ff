"""The review page's views."""

from fastapi import APIRouter, Request, Response

from narness.server.page import showing
from narness.server.page.place import VIEWS
from narness.server.routes import Calling

router = APIRouter()


@router.get("/")
def review(caller: Calling, request: Request) -> Response:
    request.app.state.statistics.flush()
    return showing.view(caller, request)


for name in VIEWS:
    router.add_api_route(f"/review/{name}", review, include_in_schema=False)
