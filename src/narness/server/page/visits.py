"""What a browser carries: its visit, the key of its forms, and the word of its last action."""

import hmac
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from narness.server import access
from narness.server.page import address

COOKIE = "narness_visit"
COOKIE_SECONDS = 30 * 24 * 60 * 60  # it outlasts the visit, so that the page can say that the visit ended
NOTICE = "narness_notice"
NOTICE_SECONDS = 60
NOTICE_CHARACTERS = 300  # so that a cookie holds it in any script


def form_key(request: Request) -> str:
    """Another site can make a browser send its cookie, but cannot read this."""
    return access.hashed(f"form {_credentials(request)}")


def token_for(request: Request, *form: str) -> str:
    """The same each time that this browser sends this form, so the token need not be stored to show again."""
    return f"narness_{hmac.new(_credentials(request).encode(), ascii(form).encode(), 'sha256').hexdigest()}"


def begin(request: Request, url: str, visit: str) -> Response:
    return _redirect(request, url, COOKIE, visit, COOKIE_SECONDS)


def end(request: Request) -> Response:
    return _redirect(request, "/sign-in", COOKIE, "", 0)


def tell(request: Request, url: str, notice: str) -> Response:
    """In a cookie, since another process may serve the next page."""
    return _redirect(request, url, NOTICE, quote(notice[:NOTICE_CHARACTERS], safe=""), NOTICE_SECONDS)


def notice(request: Request) -> str:
    return unquote(request.cookies.get(NOTICE, ""))


def _redirect(request: Request, url: str, cookie: str, value: str, seconds: int) -> Response:
    response = RedirectResponse(url, 303)
    response.set_cookie(
        cookie, value, seconds, secure=address.is_secure(request), httponly=True, samesite="lax"
    )
    return response


def _credentials(request: Request) -> str:
    return f"{request.cookies.get(COOKIE)} {request.headers.get('authorization')}"
