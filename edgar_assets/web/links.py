"""Addresses of pages: absolute in the app, and relative to the page being written in the static site."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import urlencode

from edgar_assets.pipeline.corpus.identity import archive_url
from edgar_assets.semantic.hits import Hit

PASSAGE = "passage"  # in the reader, the id of what a link came to see

_SAFE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}").fullmatch
_FILE = re.compile(r"\.(?:csv|json|css|js|svg|zip)$").search


def slug(key: str) -> str:
    """A key as one safe segment of a path. Some keys are names from a filing, which may hold any character."""
    if _SAFE(key):
        return key
    words = "-".join(re.findall(r"[a-z0-9]+", key.lower()))[:48] or "x"
    return f"{words}-{hashlib.sha256(key.encode()).hexdigest()[:10]}"


def unslug(segment: str, keys: Callable[[], Iterable[str]]) -> str:
    """The key whose slug this is, or else the segment itself."""
    is_hashed = re.search(r"-[0-9a-f]{10}$", segment)
    return next((key for key in keys() if slug(key) == segment), segment) if is_hashed else segment


def external(url: str | None) -> str | None:
    """An address from the data, if it is one that a browser would only navigate to."""
    return url if url and url.startswith(("https://", "http://")) else None


def document_path(accession: str, document_id: str | None = None) -> str:
    """The primary document, number 0, is the filing's own page."""
    number = document_id.rpartition("|")[2] if document_id else "0"
    return f"filings/{accession}" if number == "0" else f"filings/{accession}/{number}"


class Links:
    is_static: ClassVar[bool]
    is_zipped = False  # whether downloads are ZIP archives

    def to(self, path: str = "", fragment: str = "", **query: Any) -> str:
        raise NotImplementedError

    def other_front_end(self, path: str) -> str | None:
        raise NotImplementedError

    def filing(
        self,
        accession: str,
        document_id: str | None = None,
        fragment: str = "",
        *,
        sec: str | None = None,
        **query: Any,
    ) -> str | None:
        """The filing's reader. `sec` is where to send people if this front end has no page for it."""
        return self._reader(accession, document_path(accession, document_id), fragment, **query) or external(sec)

    def _reader(self, accession: str, path: str, fragment: str, **query: Any) -> str | None:
        return self.to(path, fragment, **query)

    def figure(self, row: Mapping[str, Any], held: Collection[str], is_demo: bool) -> str | None:
        """Where a row of `fundamentals` is printed. Companyfacts can cite a filing that is not among those `held`."""
        accession, chunk = row["accession"], row["chunk_idx"]
        sec = None if is_demo else archive_url(row["cik"], accession)
        if accession not in held:
            return sec
        if chunk is None:
            return self.filing(accession, sec=sec)
        if self.is_static or row["is_derived"]:
            return self.filing(accession, row["document_id"], f"c{chunk}", sec=sec)
        return self.filing(accession, row["document_id"], PASSAGE, chunk=chunk, figure=f"{row['value']:.15g}")

    def hit(self, hit: Hit) -> str:
        """The reader, with the hit's snippet highlighted."""
        start, end = _span(hit)
        return self.to(document_path(hit.accession, hit.document_id), PASSAGE, start=start, end=end)

    def company(self, company_id: str) -> str:
        return self.to(f"companies/{slug(company_id)}")

    def project(self, project_id: str) -> str:
        return self.to(f"projects/{project_id}")

    def series(self, series_id: str) -> str:
        return self.to(f"macro/{slug(series_id)}")


@dataclass(frozen=True)
class AppLinks(Links):
    is_static: ClassVar[bool] = False

    as_of: str | None = None  # as the user wrote it; every link keeps it
    site_url: str | None = None

    def to(self, path: str = "", fragment: str = "", **query: Any) -> str:
        kept = {} if path.startswith("static/") else {"as_of": self.as_of}
        pairs = {name: value for name, value in (kept | query).items() if value not in (None, "")}
        return f"/{path}{'?' + urlencode(pairs, doseq=True) if pairs else ''}{'#' + fragment if fragment else ''}"

    def other_front_end(self, path: str) -> str | None:
        # The site may lack any page but a company's.
        return self.site_url and f"{self.site_url}/{file_of(path if path.startswith('companies') else '')}"


@dataclass(frozen=True)
class SiteLinks(Links):
    is_static: ClassVar[bool] = True

    page: str
    filings: Collection[str]  # the accessions that have pages
    app_url: str | None = None
    is_zipped: bool = False

    def to(self, path: str = "", fragment: str = "", **query: Any) -> str:
        return "../" * self.page.count("/") + file_of(path) + ("#" + fragment if fragment else "")

    def other_front_end(self, path: str) -> str | None:
        return self.app_url and f"{self.app_url}/{path}"

    def _reader(self, accession: str, path: str, fragment: str, **query: Any) -> str | None:
        if accession in self.filings:
            return self.to(path, fragment)
        return self.app_url and self.app_url + AppLinks().to(path, fragment, **query)


def file_of(path: str) -> str:
    """Where a page lies in the static site."""
    return path if _FILE(path) else f"{path or 'index'}.html"


def _span(hit: Hit) -> tuple[int, int]:
    """Where the snippet stands in its document. A chunk's text may open with a repeated table header."""
    origin = hit.char_end - len(hit.text)
    start = origin + hit.text.rfind(hit.snippet)
    end = start + len(hit.snippet)
    return (max(start, hit.char_start), end) if end > hit.char_start else (hit.char_start, hit.char_end)
