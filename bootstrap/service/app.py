"""Joins the API, the pages and the guard, and turns errors into answers."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.secrets import hide_passwords
from bootstrap.reports.terminal import printable
from bootstrap.service import pages, routes
from bootstrap.service.access import Access
from bootstrap.service.guard import Guard
from bootstrap.service.tasks import ServedTask


def create_app(tasks: Mapping[str, ServedTask], access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        for task in tasks.values():
            await to_thread.run_sync(task.runner.close)

    # FastAPI's own documentation pages load scripts from another host.
    app = FastAPI(
        title="bootstrap",
        version=version("weak-bootstrap"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    app.state.tasks = tasks
    app.include_router(routes.router)
    app.include_router(pages.router)
    app.add_middleware(Guard, access=access)
    for kind in (HTTPException, RequestValidationError, BootstrapError):
        app.add_exception_handler(kind, _answer_error)
    return app


def _answer_error(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg']}." for fault in error.errors()[:3]
        )
        status, detail = 422, " ".join(faults)
    else:
        status, detail = 422 if isinstance(error, InputError) else 503, hide_passwords(str(error))
    if pages.is_page(request):
        return pages.problem_page(request, status, detail)
    return JSONResponse({"detail": printable(detail)}, status, headers)
