"""The static site: the app's pages written to disk, with relative links. It reads the store and nothing else."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import polars as pl

from edgar_assets.clock import now
from edgar_assets.errors import InputError
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.enrichment import may_leave
from edgar_assets.web.dataset import Dataset, Memory
from edgar_assets.web.downloads import MEDIA_TYPES, as_file
from edgar_assets.web.links import SiteLinks, file_of
from edgar_assets.web.pages import lists
from edgar_assets.web.pages.company import DOWNLOADS, CompanyPages
from edgar_assets.web.pages.filing import FilingPages
from edgar_assets.web.pages.macro import series_list, series_page
from edgar_assets.web.pages.page import Page
from edgar_assets.web.pages.project import ProjectPages
from edgar_assets.web.queries import companies, filings, macro, projects

MARKER = ".edgar-assets-site"
DRAFT = ".draft"
FOLDERS = ("static", "companies", "filings", "projects", "macro")
ROWS_LISTED = 5000
COMPANIES_AT_ONCE = 100
FILINGS_AT_ONCE = 50


def build_site(store: Store, out: Path, *, most_filings: int, as_of: str | None = None) -> Counter[str]:
    """Replaces an earlier build whole, and leaves what the user put beside it, such as .git. Returns counts."""
    if out.exists() and not (out.is_dir() and ((out / MARKER).exists() or not any(out.glob("[!.]*")))):
        raise InputError(f"{out} holds other files, which building could replace. Choose a new or empty folder.")
    data = Dataset.latest(store, Memory(), as_of)
    read = filings.newest(data, most_filings)[0].sort("company_id")["accession"].to_list()
    draft = out / DRAFT
    try:
        shutil.rmtree(draft, ignore_errors=True)  # of a build that was killed
        draft.mkdir(parents=True)
        site = _Site(data, draft, set(read), store.is_demo)
        site.write_all(read)
        (out / MARKER).touch()
        for folder in (out / name for name in FOLDERS):
            if folder.exists():
                shutil.rmtree(folder)
        for path in draft.iterdir():
            path.replace(out / path.name)
    except OSError as error:
        raise InputError(f"Cannot write the site to {out}: {error.strerror}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return site.counts


@dataclass
class _Site:
    data: Dataset
    folder: Path
    filings: set[str]
    is_demo: bool
    built_at: datetime = field(default_factory=now)
    counts: Counter[str] = field(default_factory=Counter)

    def write_all(self, accessions: Sequence[str]) -> None:
        data = self.data
        shutil.copytree(Path(__file__).with_name("static"), self.folder / "static")
        self.file(".nojekyll", b"")
        directory = companies.directory(data).frame
        self.page(lists.home(data))
        self.page(lists.company_list(data, 0, len(directory)))
        self.page(lists.filing_list(data, 0, ROWS_LISTED))
        self.page(lists.project_list(data, 0, ROWS_LISTED))
        self.download("companies", directory)
        self.download("projects", projects.projects(data))
        self.macro()
        with progress("Companies", len(directory)) as advance:
            for batch in directory.iter_slices(COMPANIES_AT_ONCE):
                self.companies(batch)
                advance(len(batch))
        with progress("Filings", len(accessions)) as advance:
            for some in in_slices(accessions, FILINGS_AT_ONCE):
                for page in FilingPages(data, some).all():
                    self.page(page)
                advance(len(some))
        self.counts.update(companies=len(directory), filings=len(accessions))

    def companies(self, batch: pl.DataFrame) -> None:
        company_ids = batch["company_id"].to_list()
        company_pages = CompanyPages(self.data, company_ids)
        for company in batch.iter_rows(named=True):
            page = company_pages.page(company)
            self.page(page)
            for name in DOWNLOADS:
                self.download(f"{page.path}/{name}", company_pages.download(company, name))
        own = projects.projects(self.data).filter(pl.col("company_id").is_in(company_ids))
        project_pages = ProjectPages(self.data, company_ids)
        for project in own.iter_rows(named=True):
            self.page(project_pages.page(project))
        self.counts["projects"] += len(own)

    def macro(self) -> None:
        every, settings = macro.series(self.data), self.data.store.settings
        allowed = [may_leave(source, id, settings) for source, id in every.select("source", "series_id").iter_rows()]
        cleared = every.filter(pl.Series(allowed, dtype=pl.Boolean))
        self.counts.update(series=len(cleared), withheld_series=len(every) - len(cleared))
        self.page(series_list(cleared, 0, len(cleared), withheld=len(every) - len(cleared)))
        for series in cleared.iter_rows(named=True):
            page = series_page(self.data, series)
            self.page(page)
            self.download(f"{page.path}/observations", macro.observations(self.data, series["series_id"]))

    def page(self, page: Page) -> None:
        links = SiteLinks(page.path, self.filings, self.data.store.settings.app_url)
        html = page.render(links, is_demo=self.is_demo, built_at=self.built_at, built_as_of=self.data.as_of)
        self.file(file_of(page.path), html.encode())
        self.counts["pages"] += 1

    def download(self, path: str, frame: pl.DataFrame) -> None:
        for extension in MEDIA_TYPES:
            self.file(f"{path}.{extension}", as_file(frame, extension))

    def file(self, name: str, body: bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(body)
