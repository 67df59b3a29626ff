"""What every request passes first: a token, then the limit on its size. No route can forget either."""

import time

from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from narness.server import access
from narness.server.access import Member
from narness.server.database import Database
from narness.server.page import problems, visits
from narness.system.limits import MB

OPEN = ("/health", "/sign-in")
BODY_BYTES = 1 * MB
OUTPUT_BYTES = 4 * MB  # of `/compress`
GRACE_SECONDS = 300  # for which `/compress` trusts a token while the database is away


class Admission:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app = app
        self._database = database
        self._recent: dict[str, tuple[Member, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        if isinstance(admitted := await self._admit(request), Response):
            return await admitted(scope, receive, send)
        waiting: list[Message] = [{"type": "http.request", "body": admitted}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self._app(scope, replay, send)

    async def _admit(self, request: Request) -> bytes | Response:
        """The request's body, or its refusal."""
        path = request.scope["path"]
        if path not in OPEN:
            try:
                request.state.member = await run_in_threadpool(self._identify, request)
                if not request.state.member:
                    return await run_in_threadpool(_unknown, request)
            except SQLAlchemyError:
                return unavailable(request)
        if "\0" in path or b"%00" in request.scope["query_string"]:
            return refused(request, 422, "the URL holds a NUL character")
        most, body = OUTPUT_BYTES if path == "/compress" else BODY_BYTES, bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                return refused(request, 413, f"the body is over the limit of {most // MB} MB")
        return bytes(body)

    def _identify(self, request: Request) -> Member | None:
        """A browser's cookie opens only the page, whose forms are guarded against other sites."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            visit = request.cookies.get(visits.COOKIE) if is_page(request.scope["path"]) else None
            return access.identify(self._database, visit, is_visit=True) if visit else None
        name = access.hashed(token := token.strip())
        try:
            member = access.identify(self._database, token)
        except SQLAlchemyError:
            member, seen = self._recent.get(name, (None, 0))
            if member and request.scope["path"] == "/compress" and time.monotonic() - seen < GRACE_SECONDS:
                return member
            raise
        if member:
            self._recent[name] = (member, time.monotonic())
        else:
            self._recent.pop(name, None)
        return member


def is_page(path: str) -> bool:
    return path == "/" or path.startswith("/review/")


def wants_page(request: Request) -> bool:
    """A program that calls a route gets JSON, whatever it accepts."""
    path, headers = request.scope["path"], request.headers
    is_browsing = "text/html" in headers.get("accept", "") and "authorization" not in headers
    return is_page(path) or path == "/sign-in" or is_browsing


def refused(request: Request, status: int, why: str) -> Response:
    if wants_page(request):
        return problems.refused(request, status, why)
    return JSONResponse({"detail": why.encode(errors="replace").decode()}, status)


def unavailable(request: Request) -> Response:
    if wants_page(request):
        return problems.unavailable(request)
    return refused(request, 503, "the database cannot be reached")


def _unknown(request: Request) -> Response:
    if is_page(request.scope["path"]):
        refusal = problems.signed_out(request)
    elif wants_page(request):
        return problems.no_such_page(request)
    else:
        refusal = refused(request, 401, "this needs a valid bearer token")
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal
