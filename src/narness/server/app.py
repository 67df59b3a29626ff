"""The application, put together."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import SQLAlchemyError

from narness import __version__
from narness.server import admission, refusals, rendering
from narness.server.compressor import Compressor
from narness.server.database import Database
from narness.server.routes import filters, page, rules, workspace
from narness.server.statistics import Statistics
from narness.system.errors import Error

log = logging.getLogger(__name__)


def create(database: Database) -> FastAPI:
    statistics = Statistics(database)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with statistics.writing_in_background():
            yield

    app = FastAPI(title="narness", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.database, app.state.statistics = database, statistics
    app.state.compressor = Compressor(statistics)
    app.add_middleware(admission.Admission, database=database)
    for failure in (Error, RequestValidationError, SQLAlchemyError):
        app.add_exception_handler(failure, _explain)
    for part in (filters, rules, workspace, page):
        app.include_router(part.router)
    return app


def serve(database: Database, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(create(database), log_level="warning", ws="none")).run([listener])


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        status = 422
        why = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
    elif isinstance(error, Error):
        status, why = refusals.status_of(error), str(error)
    else:
        log.error("%s", error)
        return admission.unavailable()
    if admission.is_page(request.scope["path"]):
        return rendering.page("message", status, title="That was not done", text=why, secret="")
    return admission.refused(status, why)
