"""The JSON API, version 1: a route for each declared query, and Document Search."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from edgar_assets.queries import all_queries, registry
from edgar_assets.queries.search import SearchRequest, page_of_hits
from edgar_assets.semantic.hits import Hit
from edgar_assets.store.tables.enrichment import FRED_NOTICE
from edgar_assets.web.downloads import as_json
from edgar_assets.web.links import AppLinks
from edgar_assets.web.requests import Data, Limit, Offset, result_of
from edgar_assets.web.schemas import Paged, Problem, response_model

ROWS = 100


def create_router() -> APIRouter:
    router = APIRouter(prefix="/api/v1", responses={400: {"model": Problem}, 404: {"model": Problem}})
    router.add_api_route("/documents/search", search, response_model=Paged[LinkedHit], tags=["Search"])
    for name, query in sorted(all_queries().items(), key=lambda named: named[1].run.__module__):
        router.add_api_route(
            query.path,
            _endpoint(query),
            name=name,
            description=query.run.__doc__,
            response_model=response_model(query),
            tags=[query.run.__module__.rpartition(".")[2].capitalize()],
        )
    return router


def _endpoint(query: registry.Query[..., Any]) -> Any:
    def one(result: Annotated[Any, result_of(query)]) -> Response:
        return _json(result)

    def page(rows: Annotated[Any, result_of(query)], offset: Offset = 0, limit: Limit = ROWS) -> Response:
        items, total = rows.slice(offset, limit).to_dicts(), len(rows)
        following = offset + len(items) if offset + len(items) < total else None
        notice = FRED_NOTICE if any(item.get("source") == "fred" for item in items) else None
        return _json({"items": items, "total": total, "next_offset": following, "notice": notice})

    return page if query.is_list else one


def _json(value: object) -> Response:
    return Response(as_json(value), media_type="application/json")


class _Search(SearchRequest):
    q: str = Field(min_length=1, max_length=1000, description='Words, with "phrases" in quotes.', examples=["tariffs"])


@dataclass(frozen=True)
class LinkedHit(Hit):
    backlink_url: str  # the passage in this server's reader


def search(request: Request, data: Data, page: Annotated[_Search, Query()]) -> Response:
    """The passages that best match, each with its snippet, heading path, page and address at the SEC."""
    hits, has_more = page_of_hits(data, page)
    server = str(request.base_url).rstrip("/")
    items = [LinkedHit(**vars(hit), backlink_url=server + AppLinks().hit(hit)) for hit in hits]
    return _json({"items": items, "total": None, "next_offset": page.offset + len(hits) if has_more else None})
