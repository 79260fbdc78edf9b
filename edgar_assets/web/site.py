"""The static site: the app's pages written to disk, with relative links. It reads the store and nothing else."""

import multiprocessing
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path

import polars as pl

from edgar_assets.clock import now
from edgar_assets.dataset import Dataset, ResultCache
from edgar_assets.errors import InputError
from edgar_assets.pipeline.progress import progress
from edgar_assets.queries.companies import list_companies
from edgar_assets.queries.filings import list_filings
from edgar_assets.queries.macro import list_series, observations
from edgar_assets.queries.projects import list_projects
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.enrichment import may_leave
from edgar_assets.web.downloads import MEDIA_TYPES, as_file, as_zip
from edgar_assets.web.links import SiteLinks, file_of
from edgar_assets.web.pages import lists
from edgar_assets.web.pages.company import DOWNLOADS, CompanyPages
from edgar_assets.web.pages.filing import FilingPages
from edgar_assets.web.pages.macro import series_list, series_page
from edgar_assets.web.pages.page import Listing, Page
from edgar_assets.web.pages.project import ProjectPages
from edgar_assets.web.site_folder import replace_build, require_empty_or_site_folder

DRAFT = ".edgar-assets-draft"
ROWS_LISTED = 5000
MAX_UNZIPPED = 500  # companies; each has up to 1 MB of downloads, and GitHub Pages takes 1 GB in all
BATCH = 50  # companies, or filings
BATCHES_PER_WORKER = 3  # fewer would not repay its start
MAX_WORKERS = 8  # each holds its own copy of the graph

Counts = Counter[str]
Job = tuple[Callable[["_SiteWriter", Sequence[str]], Counts], Sequence[str]]


@dataclass(frozen=True)
class _BuildOptions:
    """All that a worker process needs."""

    settings: Settings
    folder: Path
    filings: frozenset[str]  # those that get pages
    is_zipped: bool  # whether downloads are ZIP archives
    as_of: datetime | None
    built_at: datetime


def build_site(store: Store, out: Path, *, max_filings: int, as_of: str | None = None) -> Counts:
    """Replaces an earlier build whole, and leaves what the user put in or beside it. Returns counts."""
    require_empty_or_site_folder(out)
    data, draft = Dataset.at(store, as_of or None, ResultCache()), out / DRAFT
    accessions = list_filings.run(data).slice(0, max_filings).sort("company_id")["accession"].to_list()
    company_ids = list_companies.run(data)["company_id"].sort().to_list()  # as they lie in the store's files
    jobs: list[Job] = [(_SiteWriter.companies, some) for some in in_slices(company_ids, BATCH)]
    jobs += [(_SiteWriter.filings, some) for some in in_slices(accessions, BATCH)]
    options = _BuildOptions(
        store.settings, draft, frozenset(accessions), len(company_ids) > MAX_UNZIPPED, data.as_of, now()
    )
    writer = _SiteWriter(options, data)
    try:
        shutil.rmtree(draft, ignore_errors=True)  # of a build that was killed
        shutil.copytree(Path(__file__).with_name("static"), draft / "static")
        writer.lists()
        counts = writer.macro()
        with progress("Writing pages", len(jobs)) as advance:
            for written in _run(writer, jobs):
                counts += written
                advance(1)
        counts["bytes"] = replace_build(out, draft)
    except OSError as error:
        raise InputError(f"Cannot write the site to {out}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return counts


def _run(writer: "_SiteWriter", jobs: Sequence[Job]) -> Iterator[Counts]:
    workers = min(writer.options.settings.workers, len(jobs) // BATCHES_PER_WORKER, MAX_WORKERS)
    if workers < 2:
        yield from (write(writer, keys) for write, keys in jobs)
    else:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            yield from pool.map(partial(_run_in_worker, writer.options), jobs)


def _run_in_worker(options: _BuildOptions, job: Job) -> Counts:
    write, keys = job
    return write(_writer_of_worker(options), keys)


@cache
def _writer_of_worker(options: _BuildOptions) -> "_SiteWriter":
    return _SiteWriter(options, Dataset(Store(options.settings), options.as_of, ResultCache()))


class _SiteWriter:
    def __init__(self, options: _BuildOptions, data: Dataset) -> None:
        self.options, self.data, self.is_demo = options, data, data.store.is_demo
        self.undated = data.undated() if data.as_of else 0

    def lists(self) -> None:
        companies, projects = list_companies.run(self.data), list_projects.run(self.data)
        self._page(lists.home(self.data))
        self._page(lists.company_list(Listing.of(companies, 0, len(companies))))
        self._page(lists.filing_list(self.data, Listing.of(list_filings.run(self.data), 0, ROWS_LISTED)))
        self._page(lists.project_list(self.data, Listing.of(projects, 0, ROWS_LISTED)))
        self._download("companies", companies)
        self._download("projects", projects)

    def macro(self) -> Counts:
        every = list_series.run(self.data)
        allowed = [may_leave(row["source"], row["series_id"], self.options.settings) for row in every.to_dicts()]
        cleared = every.filter(pl.Series(allowed, dtype=pl.Boolean))
        self._page(series_list(Listing.of(cleared, 0, len(cleared)), withheld=len(every) - len(cleared)))
        for series in cleared.iter_rows(named=True):
            page = series_page(self.data, series)
            self._page(page)
            self._download(f"{page.path}/observations", observations.run(self.data, series["series_id"]))
        return Counter(series=len(cleared), withheld_series=len(every) - len(cleared))

    def companies(self, company_ids: Sequence[str]) -> Counts:
        is_in_batch = pl.col("company_id").is_in(company_ids)
        company_pages, project_pages = CompanyPages(self.data, company_ids), ProjectPages(self.data, company_ids)
        for company in list_companies.run(self.data).filter(is_in_batch).iter_rows(named=True):
            page = company_pages.page(company)
            self._page(page)
            for name in DOWNLOADS:
                self._download(f"{page.path}/{name}", company_pages.download(company, name))
        own = list_projects.run(self.data).filter(is_in_batch)
        for project in own.iter_rows(named=True):
            self._page(project_pages.page(project))
        return Counter(companies=len(company_ids), projects=len(own))

    def filings(self, accessions: Sequence[str]) -> Counts:
        for page in FilingPages(self.data, accessions).all():
            self._page(page)
        return Counter(filings=len(accessions))

    def _page(self, page: Page) -> None:
        links = SiteLinks(page.path, self.options.filings, self.options.settings.app_url, self.options.is_zipped)
        times = {"built_at": self.options.built_at, "built_as_of": self.options.as_of}
        html = page.render(links, is_demo=self.is_demo, undated=self.undated, **times)
        self._file(file_of(page.path), html.encode())

    def _download(self, path: str, frame: pl.DataFrame) -> None:
        if self.options.is_zipped:
            self._file(f"{path}.zip", as_zip(frame, Path(path).name))
        else:
            for extension in MEDIA_TYPES:
                self._file(f"{path}.{extension}", as_file(frame, extension))

    def _file(self, name: str, body: bytes) -> None:
        path = self.options.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(body)
