"""The app's HTML pages and downloads."""

from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from edgar_assets.errors import NotFoundError
from edgar_assets.queries import registry
from edgar_assets.queries.companies import get_company, list_companies
from edgar_assets.queries.filings import list_filings
from edgar_assets.queries.macro import find_series, list_series, observations
from edgar_assets.queries.projects import find_project, list_projects
from edgar_assets.queries.registry import Row, Rows
from edgar_assets.queries.search import SearchRequest
from edgar_assets.web.downloads import MEDIA_TYPES, as_file
from edgar_assets.web.links import AppLinks, slug, unslug
from edgar_assets.web.pages import lists
from edgar_assets.web.pages.company import CompanyPages
from edgar_assets.web.pages.filing import FilingPages
from edgar_assets.web.pages.macro import series_list, series_page
from edgar_assets.web.pages.page import Listing, Page
from edgar_assets.web.pages.project import ProjectPages
from edgar_assets.web.pages.search import search_page
from edgar_assets.web.requests import Data, Offset, result_of, undated_left_out

ROWS_PER_PAGE = 50

Extension = Literal["csv", "json"]
Position = Annotated[int | None, Query(ge=0)]

router = APIRouter(include_in_schema=False)


def _company(data: Data, key: str) -> Row:
    return get_company.run(data, unslug(key, lambda: list_companies.run(data.today)["company_id"]))


def _series(data: Data, key: str) -> Row:
    return find_series(data, unslug(key, lambda: list_series.run(data)["series_id"]))


Company = Annotated[Row, Depends(_company)]
Series = Annotated[Row, Depends(_series)]
Companies = Annotated[pl.DataFrame, result_of(list_companies)]
Filings = Annotated[Rows, result_of(list_filings)]
Projects = Annotated[pl.DataFrame, result_of(list_projects)]


def _listing(request: Request, query: registry.Query[..., Rows], rows: Rows, offset: int) -> Listing:
    given = request.query_params
    filters = {each.name: ",".join(given.getlist(each.name)) for each in query.parameters}
    return Listing.of(rows, offset, ROWS_PER_PAGE, filters)


def links_for(request: Request) -> AppLinks:
    return AppLinks(request.query_params.get("as_of"), request.app.state.store.settings.site_url)


def html(request: Request, page: Page, status: int = 200, links: AppLinks | None = None) -> Response:
    state = request.app.state
    extra = {"query": request.query_params.multi_items(), "can_refresh": state.refresher.is_enabled}
    text = page.render(links or links_for(request), is_demo=state.is_demo, undated=undated_left_out(request), **extra)
    return HTMLResponse(text, status)


def _download(frame: pl.DataFrame, name: str, extension: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{extension}"'}
    return Response(as_file(frame, extension), media_type=MEDIA_TYPES[extension], headers=headers)


@router.get("/")
def home(request: Request, data: Data) -> Response:
    return html(request, lists.home(data))


@router.get("/search")
def search_results(request: Request, data: Data, form: Annotated[SearchRequest, Query()]) -> Response:
    page = search_page(data, form)
    problem = page.context["problem"]
    return html(request, page, 200 if not problem else 404 if isinstance(problem, NotFoundError) else 400)


@router.get("/companies")
def company_list(request: Request, companies: Companies, offset: Offset = 0) -> Response:
    return html(request, lists.company_list(_listing(request, list_companies, companies, offset)))


@router.get("/companies.{extension}")
def company_download(companies: Companies, extension: Extension) -> Response:
    return _download(companies, "companies", extension)


@router.get("/companies/{key}")
def company(request: Request, data: Data, found: Company) -> Response:
    return html(request, CompanyPages(data, [found["company_id"]]).page(found))


@router.get("/companies/{key}/{name}.{extension}")
def company_table(
    data: Data, found: Company, name: Literal["fundamentals", "filings"], extension: Extension
) -> Response:
    frame = CompanyPages(data, [found["company_id"]]).download(found, name)
    return _download(frame, f"{slug(found['company_id'])}-{name}", extension)


@router.get("/filings")
def filing_list(request: Request, data: Data, filings: Filings, offset: Offset = 0) -> Response:
    return html(request, lists.filing_list(data, _listing(request, list_filings, filings, offset)))


@router.get("/filings/{accession}/changes")
def filing_changes(request: Request, data: Data, accession: str) -> Response:
    return html(request, FilingPages(data, [accession]).changes(accession))


@router.get("/filings/{accession}")
@router.get("/filings/{accession}/{number}")
def filing(
    request: Request,
    data: Data,
    accession: str,
    number: int | None = None,
    start: Position = None,
    end: Position = None,
    chunk: Position = None,
    figure: float | None = None,
) -> Response:
    page = FilingPages(data, [accession]).reader(
        accession,
        None if number is None else f"{accession}|{number}",
        passage=(start, end) if start is not None and end is not None and start < end else None,
        figure=(chunk, figure) if chunk is not None and figure is not None else None,
    )
    return html(request, page)


@router.get("/projects")
def project_list(request: Request, data: Data, projects: Projects, offset: Offset = 0) -> Response:
    return html(request, lists.project_list(data, _listing(request, list_projects, projects, offset)))


@router.get("/projects.{extension}")
def project_download(projects: Projects, extension: Extension) -> Response:
    return _download(projects, "projects", extension)


@router.get("/projects/{project_id}")
def project(request: Request, data: Data, project_id: str) -> Response:
    found = find_project(data, project_id)
    if found["project_id"] != project_id:
        return RedirectResponse(links_for(request).project(found["project_id"]))
    return html(request, ProjectPages(data, [found["company_id"]]).page(found))


@router.get("/macro")
def macro_list(request: Request, data: Data, offset: Offset = 0) -> Response:
    return html(request, series_list(Listing.of(list_series.run(data), offset, ROWS_PER_PAGE)))


@router.get("/macro/{key}/observations.{extension}")
def series_download(data: Data, found: Series, extension: Extension) -> Response:
    return _download(observations.run(data, found["series_id"]), slug(found["series_id"]), extension)


@router.get("/macro/{key}")
def series(request: Request, data: Data, found: Series) -> Response:
    return html(request, series_page(data, found))


@router.get("/api")
def api_reference(request: Request) -> Response:
    return html(request, Page("api", "api.html", "API", {"spec": request.app.openapi()}))


@router.get("/docs")
@router.get("/redoc")
def usual_docs_address() -> Response:
    return RedirectResponse("/api")


@router.get("/openapi.json")
def usual_openapi_address(request: Request) -> Response:
    return RedirectResponse(request.app.openapi_url)
