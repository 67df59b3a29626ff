"""The application, put together."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from narness import __version__
from narness.server import admission, refusals
from narness.server.compressor import Compressor
from narness.server.database import Database
from narness.server.page import problems
from narness.server.routes import filters, forms, rules, signing_in, views, workspace
from narness.server.statistics import Statistics
from narness.system.errors import Error

log = logging.getLogger(__name__)


def create(database: Database, public_url: str = "") -> FastAPI:
    statistics = Statistics(database)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with statistics.writing_in_background():
            yield

    app = FastAPI(title="narness", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.database, app.state.statistics = database, statistics
    app.state.public_url = public_url
    app.state.compressor = Compressor(statistics)
    app.add_middleware(admission.Admission, database=database)
    for failure in (Error, RequestValidationError, SQLAlchemyError):
        app.add_exception_handler(failure, _explain)
    app.add_exception_handler(HTTPException, _explain_no_route)
    for part in (filters, rules, workspace, signing_in, views, forms):
        app.include_router(part.router)
    return app


def serve(database: Database, listener: socket.socket, public_url: str) -> None:
    uvicorn.Server(uvicorn.Config(create(database, public_url), log_level="warning", ws="none")).run(
        [listener]
    )


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        status = 422
        why = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        if admission.wants_page(request):
            names = " and ".join(str(each["loc"][-1]) for each in error.errors()[:5])
            why = f"the form's {names} is missing, too long or not valid"
    elif isinstance(error, Error):
        status, why = refusals.status_of(error), str(error)
    else:
        log.error("%s", error)
        return admission.unavailable(request)
    return admission.refused(request, status, why)


async def _explain_no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if not admission.wants_page(request):
        return await http_exception_handler(request, error)
    if error.status_code in (404, 405):
        return problems.no_such_page(request)
    return problems.refused(request, error.status_code, "the form could not be read")
