"""A view, in the frame that all of them share."""

from starlette.requests import Request
from starlette.responses import Response

from narness.server.member_view import Caller, MemberView
from narness.server.page import address, contents, rendering, visits
from narness.server.page.place import Place


def view(caller: Caller, request: Request, status: int = 200, problem: str = "", typed: str = "") -> Response:
    """The one that the request is in. `typed` is the reason in a form that was refused."""
    place = Place.of(request)
    notice = "" if problem else visits.notice(request)
    with caller.reading() as seen:
        values = contents.BY_VIEW[place.view](seen, place)
        values["place"] = values["listing"].place if "listing" in values else place
        values |= {"notice": notice, "problem": problem, "typed": typed}
        response = framed(seen, request, place.view, status, **values)
    if notice:
        response.delete_cookie(visits.NOTICE)
    return response


def framed(
    seen: MemberView, request: Request, template: str, status: int = 200, **values: object
) -> Response:
    frame = {
        "key": visits.form_key(request),
        "workspace": seen.workspace,
        "member": seen.member,
        "is_owner": seen.member.role == "owner",
        "waiting": contents.waiting(seen),
        "link_command": address.link_command(request),
        "address": address.of(request),
        "place": Place.of(request),
        "notice": "",
        "problem": "",
    }
    return rendering.page(template, status, **frame | values)
