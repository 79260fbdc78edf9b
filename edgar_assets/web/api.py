"""The JSON API, version 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, create_model

from edgar_assets.errors import NotFoundError
from edgar_assets.semantic.documents import Contents, Reference, document_contents, document_reference
from edgar_assets.semantic.hits import Hit
from edgar_assets.store.schema import Column
from edgar_assets.store.tables.enrichment import FRED_NOTICE
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.downloads import as_json
from edgar_assets.web.links import AppLinks
from edgar_assets.web.queries import companies, filings, macro, numbers, projects, search
from edgar_assets.web.queries.choices import STATEMENT_LINES, chosen
from edgar_assets.web.requests import Data, Limit, Offset
from edgar_assets.web.schemas import Paged, Problem, list_of, row_model

ROWS = 100
JSON = "application/json"

router = APIRouter(prefix="/api/v1", responses={400: {"model": Problem}, 404: {"model": Problem}})


def _text(description: str, example: str | None = None) -> Any:
    return Query(max_length=200, description=description, examples=[example] if example else None)


Company = Annotated[str, _text("A CIK, a ticker or a name.")]
AnyCompany = Annotated[str | None, _text("Only this company: a CIK, a ticker or a name.")]
Metric = Annotated[str | None, _text("Only this metric.")]
Period = Annotated[Literal["annual", "quarterly", "ttm"] | None, Query(description="Only periods of this kind.")]

CompanyRow = row_model(
    "Company",
    "companies",
    Column("filings", "BIGINT", "How many of its filings are held."),
    Column("last_filed_at", "TIMESTAMPTZ", "When the latest of them became public."),
)
ProjectRow = row_model("Project", "projects")
ProjectInFull = create_model(
    "ProjectInFull",
    __base__=ProjectRow,
    timeline=list_of(row_model("Event", "project_timeline")),
    quotes=list_of(row_model("Mention", "project_mentions")),
)
NodeRow = row_model("Node", "kg_nodes")
EdgeRow = create_model(
    "EdgeAndNodes", __base__=row_model("Edge", "kg_edges"), source=(NodeRow, ...), target=(NodeRow, ...)
)
SeriesRow = row_model(
    "Series",
    "series",
    Column("last_date", "DATE", "The date of its latest value."),
    Column("last_value", "DOUBLE", "That value."),
)


def _list(path: str, row: Any, tag: str) -> Callable[[Callable[..., Response]], Callable[..., Response]]:
    return router.get(path, response_model=Paged[row], tags=[tag])


def _json(value: object) -> Response:
    return Response(as_json(value), media_type=JSON)


def _rows(items: list[Any], total: int, offset: int, notice: str | None = None) -> Response:
    following = offset + len(items)
    return _json(
        {"items": items, "total": total, "next_offset": following if following < total else None, "notice": notice}
    )


def _page(frame: pl.DataFrame, offset: int, limit: int, notice: str | None = None) -> Response:
    return _rows(frame.slice(offset, limit).to_dicts(), len(frame), offset, notice)


def _document(data: Dataset, read: Callable[..., object], id: str) -> Response:
    def answer() -> bytes:
        return as_json(read(id, as_of=data.as_of, store=data.store))

    accession = id.partition("|")[0].strip()
    only = [accession] if "-" in accession else None  # without its dashes it is not the store's key
    return Response(data.remember((read, id), "filings documents", answer, accessions=only), media_type=JSON)


def _figures(frame: pl.DataFrame, metric: str | None, period: str | None, valid: Sequence[str]) -> pl.DataFrame:
    return frame.filter(chosen(frame, "metric", metric, valid), pl.col(f"is_{period}") if period else True)


class _Search(search.Filters):
    q: str = Field(min_length=1, max_length=1000, description='Words, with "phrases" in quotes.', examples=["tariffs"])
    offset: int = Field(0, ge=0, lt=search.MOST_HITS, description=f"Hits to skip, of the best {search.MOST_HITS}.")
    limit: int = Field(10, ge=1, le=search.MOST_HITS, description="Hits to return.")


@dataclass(frozen=True)
class LinkedHit(Hit):
    backlink_url: str  # the passage in this server's reader


@_list("/documents/search", LinkedHit, "Documents")
def document_search(request: Request, data: Data, query: Annotated[_Search, Query()]) -> Response:
    """The passages that best match, each with its snippet, heading path, page and address at the SEC."""
    hits, has_more = search.hits(data, query.q, query, query.offset, query.limit)
    server = str(request.base_url).rstrip("/")
    items = [LinkedHit(**vars(hit), backlink_url=server + AppLinks().hit(hit)) for hit in hits]
    return _json({"items": items, "total": None, "next_offset": query.offset + len(hits) if has_more else None})


@router.get("/documents/reference", response_model=Reference, tags=["Documents"])
def reference(data: Data, id: Annotated[str, _text("An accession, or a document_id.")]) -> Response:
    """A filing with all its files, or one file."""
    return _document(data, document_reference, id)


@router.get("/documents/contents", response_model=Contents, tags=["Documents"])
def contents(data: Data, id: Annotated[str, _text("A document_id: an accession, | and a number.")]) -> Response:
    """The whole markdown of one file."""
    return _document(data, document_contents, id)


@_list("/filings", row_model("Filing", "filings", only=filings.COLUMNS.split(", ")), "Documents")
def filing_list(
    data: Data,
    company: AnyCompany = None,
    form: Annotated[str | None, _text("Only this form.", "10-K")] = None,
    offset: Offset = 0,
    limit: Limit = ROWS,
) -> Response:
    """Filings, the newest first."""
    frame, total = filings.newest(data, limit, offset, company and companies.identify(data, company), form)
    return _rows(frame.to_dicts(), total, offset)


@_list("/companies", CompanyRow, "Companies")
def company_list(
    data: Data,
    q: Annotated[str | None, _text("Words in the name, a ticker or the CIK.")] = None,
    offset: Offset = 0,
    limit: Limit = ROWS,
) -> Response:
    """Companies, by name."""
    return _page(companies.matching(data, q), offset, limit)


@router.get("/companies/{company}", response_model=CompanyRow, tags=["Companies"])
def company(data: Data, company: str) -> Response:
    """One company, by CIK, ticker or name."""
    return _json(companies.find(data, company))


@_list("/fundamentals", row_model("Fundamental", "fundamentals"), "Companies")
def fundamentals(
    data: Data, company: Company, metric: Metric = None, period: Period = None, offset: Offset = 0, limit: Limit = ROWS
) -> Response:
    """Standard statement lines, the latest period first, each with the filing and chunk that gives it."""
    frame = numbers.fundamentals(data, [companies.identify(data, company)])
    return _page(_figures(frame, metric, period, STATEMENT_LINES), offset, limit)


@_list("/metrics", row_model("Metric", "derived_metrics"), "Companies")
def metrics(
    data: Data, company: Company, metric: Metric = None, period: Period = None, offset: Offset = 0, limit: Limit = ROWS
) -> Response:
    """Margins, returns, leverage, liquidity and turnover, the latest period first."""
    frame = numbers.derived_metrics(data, [companies.identify(data, company)])
    return _page(_figures(frame, metric, period, numbers.metric_names(data) if metric else ()), offset, limit)


@_list("/factors", row_model("Factor", "factor_panel", without=["evidence"]), "Companies")
def factors(
    data: Data,
    company: AnyCompany = None,
    factor: Annotated[str | None, _text("Only this theme.", "ai")] = None,
    offset: Offset = 0,
    limit: Limit = ROWS,
) -> Response:
    """Each report's exposure to each theme, the latest period first."""
    frame = numbers.factors(data)
    is_own = pl.col("company_id") == companies.identify(data, company) if company else True
    return _page(frame.filter(chosen(frame, "factor", factor), is_own), offset, limit)


@_list("/projects", ProjectRow, "Projects")
def project_list(
    data: Data,
    q: Annotated[str | None, _text("Words in the title, company or place.")] = None,
    company: AnyCompany = None,
    project_type: Annotated[str | None, _text("Only this type.", "new_facility")] = None,
    status: Annotated[str | None, _text("Only this status.", "delayed")] = None,
    offset: Offset = 0,
    limit: Limit = ROWS,
) -> Response:
    """Projects, the most recently reported first."""
    found = projects.matching(data, q, company and companies.identify(data, company), project_type, status)
    return _page(found, offset, limit)


@router.get("/projects/{project_id}", response_model=ProjectInFull, tags=["Projects"])
def project(data: Data, project_id: str) -> Response:
    """One project, with its timeline and quotes. An id that was merged away gives the project that took it in."""
    found = projects.find(data, project_id)
    company_ids, is_own = [found["company_id"]], pl.col("project_id") == found["project_id"]
    timeline, quotes = projects.timelines(data, company_ids), projects.mentions(data, company_ids)
    return _json(found | {"timeline": timeline.filter(is_own).to_dicts(), "quotes": quotes.filter(is_own).to_dicts()})


@_list("/graph", EdgeRow, "Projects")
def graph(
    data: Data,
    node: Annotated[str, _text("A node_id: company: and a CIK, project: and a project_id, or one from an edge.")],
    offset: Offset = 0,
    limit: Limit = ROWS,
) -> Response:
    """The edges at one node of the knowledge graph, each with its two nodes and the mention that states it."""
    known = projects.graph(data)
    if node not in known.nodes:
        raise NotFoundError(data.absent(f"node {node!r}"))
    edges = known.edges.get(node, [])
    items = [
        edge | {"source": known.nodes[edge["source_id"]], "target": known.nodes[edge["target_id"]]}
        for edge in edges[offset : offset + limit]
    ]
    return _rows(items, len(edges), offset)


@_list("/series", SeriesRow, "Macro")
def series(data: Data, offset: Offset = 0, limit: Limit = ROWS) -> Response:
    """Macro series."""
    listed = macro.series(data)
    return _page(listed, offset, limit, FRED_NOTICE if "fred" in listed["source"] else None)


@_list("/observations", row_model("Observation", "series_observations", without=["source", "raw_sha256"]), "Macro")
def observations(
    data: Data, series_id: Annotated[str, _text("The series.", "UNRATE")], offset: Offset = 0, limit: Limit = ROWS
) -> Response:
    """A series' values as last known, the latest first."""
    found = macro.find(data, series_id)
    notice = FRED_NOTICE if found["source"] == "fred" else None
    return _page(macro.observations(data, found["series_id"]), offset, limit, notice)
