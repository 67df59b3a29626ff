"""Signing in and out, and the proof that a form is the page's own."""

import hmac
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from narness.server import access
from narness.server.page import address, rendering, visits
from narness.server.page.place import Place
from narness.server.refusals import Forbidden
from narness.server.routes import Calling

Text = Annotated[str, Form(max_length=500)]


async def _expect_own_form(request: Request, key: Text = "") -> None:
    is_own = hmac.compare_digest(key.encode(), visits.form_key(request).encode())
    if address.is_from_elsewhere(request) or not is_own:
        raise Forbidden("the form is from an earlier session or another site: go back, and try again")


router = APIRouter()
OWN_FORM = [Depends(_expect_own_form)]


@router.get("/sign-in")
def sign_in_form() -> Response:
    return rendering.sign_in(200, "", Place())


@router.post("/sign-in")
def sign_in(request: Request, token: Text = "", back: Annotated[str, Form()] = "") -> Response:
    database, place = request.app.state.database, Place.parse(back)
    if address.is_from_elsewhere(request):
        return rendering.sign_in(403, "That form came from another site.", place)
    if not (member := access.identify(database, token.strip())):
        return rendering.sign_in(401, "That token is unknown, or was revoked.", place)
    return visits.begin(request, place.url(), access.begin_visit(database, member))


@router.post("/review/sign-out", dependencies=OWN_FORM)
def sign_out(caller: Calling, request: Request) -> Response:
    access.end_visit(caller.database, caller.member, request.cookies.get(visits.COOKIE, ""))
    return visits.end(request)
