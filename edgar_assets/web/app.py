"""The FastAPI application: its routes, its middleware, and how errors become replies."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edgar_assets.dataset import ResultCache
from edgar_assets.errors import EdgarAssetsError, InputError, NotFoundError
from edgar_assets.settings import PREFIX
from edgar_assets.store import Store
from edgar_assets.web import api, refresh, routes
from edgar_assets.web.links import AppLinks
from edgar_assets.web.pages.page import POLICY, Page
from edgar_assets.web.requests import UNDATED_HEADER, undated_left_out
from edgar_assets.web.schemas import Problem

HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(store: Store) -> FastAPI:
    app = FastAPI(
        title="edgar-assets",
        summary="SEC EDGAR as one local, queryable dataset.",
        version=version("edgar-assets"),
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # both of FastAPI's viewers load from a CDN; /api is our own
        redoc_url=None,
        lifespan=_limit_threads,
        responses={422: {"model": Problem}},
        exception_handlers=dict.fromkeys((EdgarAssetsError, RequestValidationError, HTTPException), _error_response),
    )
    app.state.store, app.state.is_demo, app.state.cache = store, store.is_demo, ResultCache()
    app.state.refresher = refresh.Refresher(store)
    for router in (api.create_router(), refresh.router, routes.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("edgar_assets.web", "static")]))
    app.add_middleware(Middleware, allowed_hosts=store.settings.allowed_hosts)
    return app


@asynccontextmanager
async def _limit_threads(app: FastAPI) -> AsyncIterator[None]:
    """On a local disk a request waits only for the CPU, and a short queue serves it sooner than a share of a core."""
    store: Store = app.state.store
    if store.storage.is_local:
        to_thread.current_default_thread_limiter().total_tokens = store.settings.workers + 1
        with store.reading("") as db:  # requests already run side by side, and a small query gains nothing from threads
            db.execute(f"set global threads = {max(1, store.settings.workers // 2)}")
    yield


class Middleware:
    """Refuses a Host that is not ours, which is how another site would reach a loopback server, and adds headers."""

    def __init__(self, app: ASGIApp, allowed_hosts: Sequence[str]) -> None:
        self.app, self.allowed_hosts = app, {host.lower() for host in allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                undated = undated_left_out(Request(scope))
                MutableHeaders(scope=message).update(HEADERS | ({UNDATED_HEADER: str(undated)} if undated else {}))
            await send(message)

        host = Headers(scope=scope).get("host", "").lower()
        name, _, port = host.rpartition(":")
        app = self.app
        if host not in self.allowed_hosts and not (port.isdigit() and name in self.allowed_hosts):
            app = PlainTextResponse(f"This server does not answer to that Host. See {PREFIX}ALLOWED_HOSTS.", 400)
        return await app(scope, receive, send_with_headers)


async def _error_response(request: Request, error: Exception) -> Response:
    headers: Mapping[str, str] | None = None
    match error:
        case RequestValidationError():
            status, detail = 422, " ".join(f"{_parameter(each['loc'])}: {each['msg']}." for each in error.errors())
        case HTTPException():
            status, detail, headers = error.status_code, error.detail, error.headers
            detail = "Nothing is at this address." if detail == HTTPStatus.NOT_FOUND.phrase else detail
        case _:
            status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 503
            detail = str(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": detail}, status, headers)
    page = Page("", "problem.html", HTTPStatus(status).phrase.capitalize(), {"detail": detail})
    return routes.html(request, page, status, AppLinks())  # as_of may be the cause, so links drop it


def _parameter(location: Sequence[str | int]) -> str:
    """Its name, which a position follows if it is a list."""
    return next(part for part in reversed(location) if isinstance(part, str))
