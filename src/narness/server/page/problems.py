"""What went wrong, as a page in plain words with a way back."""

from starlette.requests import Request
from starlette.responses import Response

from narness.server import access
from narness.server.page import rendering, visits
from narness.server.page.place import Place

NOT_DONE = "That was not done"


def sentence(why: str) -> str:
    return f"{why[:1].upper()}{why[1:].rstrip('.')}."


def refused(request: Request, status: int, why: str) -> Response:
    is_reading = request.method == "GET"
    back = Place() if is_reading else Place.of(request)
    return _page(status, "That cannot be shown" if is_reading else NOT_DONE, sentence(why), back)


def no_such_page(request: Request) -> Response:
    text = "There is no page at this address. Check it for a slip, or start from the review."
    return _page(404, "No such page", text, Place.of(request))


def unavailable(request: Request) -> Response:
    title = "That cannot be shown now" if request.method == "GET" else NOT_DONE
    text = "The database is locked or cannot be reached. Try again in a moment."
    return _page(503, title, text, Place.of(request))


def signed_out(request: Request) -> Response:
    """The sign-in form, with the reason for it."""
    is_action = request.method == "POST" and request.scope["path"] != "/review/sign-out"
    if not (visit := request.cookies.get(visits.COOKIE)):
        why = "You are not signed in." * is_action
    elif access.is_of_revoked_token(request.app.state.database, visit):
        why = "Your token was revoked, so you are signed out. An owner can issue a new one."
    else:
        why = "Your session has expired, so you are signed out."
    undone = " Your action was not done: sign in, and do it again." * is_action
    return rendering.sign_in(401, why + undone, Place.of(request))


def _page(status: int, title: str, text: str, back: Place) -> Response:
    return rendering.page("message", status, title=title, text=text, back=back.url())
