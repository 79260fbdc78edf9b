"""Which filing this is, whose it is, and when it became known."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from urllib.parse import quote

from pydantic import BaseModel

from edgar_assets.clock import end_of_day
from edgar_assets.filings.records import Header

HASH_ID_PREFIX = "sha256-"
ARCHIVES = "https://www.sec.gov/Archives/edgar/data"


class Hints(BaseModel, frozen=True):
    """What a manifest, a listing or the feed says about a filing. Its own SGML header comes first."""

    cik: int | None = None
    form: str | None = None
    filing_date: date | None = None
    period_end: date | None = None
    feed_time: datetime | None = None
    json_time: datetime | None = None  # the later of the two readings of the submissions JSON's acceptance time
    moved_to: str | None = None  # for a lone document known by its hash, the accession that it was given later
    is_gone: bool | None = None  # the SEC no longer lists or serves it

    def over(self, older: "Hints") -> "Hints":
        return older.model_copy(update=self.model_dump(exclude_none=True))


@dataclass(frozen=True, slots=True)
class Identity:
    accession: str
    cik: int | None
    company_id: str
    company_name: str | None
    form: str | None
    filed_at: datetime | None
    filed_at_source: str | None
    filing_date: date | None
    period_end: date | None

    def document_id(self, number: int | None) -> str | None:
        return None if number is None else f"{self.accession}|{number}"

    def source_url(self, filename: str | None) -> str | None:
        return archive_url(self.cik, self.accession, filename) if filename else None


def archive_url(cik: int | None, accession: str, filename: str | None = None) -> str | None:
    """The SEC's address of one file of a filing, or else of its index page."""
    if cik is None or accession.startswith(HASH_ID_PREFIX):
        return None
    return f"{ARCHIVES}/{cik}/{accession.replace('-', '')}/{quote(filename or f'{accession}-index.htm', safe='')}"


def hash_id(sha256: str) -> str:
    return HASH_ID_PREFIX + sha256[:24]


def identify(accession: str, header: Header, hints: Hints) -> Identity:
    company = header.company
    said = Hints(cik=company and company.cik, form=header.form, filing_date=header.filing_date)
    # A lone document's header is only our reading of its cover page, so the user's word counts for more.
    known = hints.over(said) if header.dialect == "document" else said.over(hints)
    name = (company and company.name) or None
    times = {
        "header": header.accepted_at,
        "feed": hints.feed_time,
        "submissions_json": hints.json_time,
        "date": end_of_day(known.filing_date) if known.filing_date else None,
    }
    source = next((source for source, time in times.items() if time), None)
    return Identity(
        accession=accession,
        cik=known.cik,
        company_id=str(known.cik) if known.cik is not None else _name_id(name) or accession,
        company_name=name,
        form=known.form,
        filed_at=times[source] if source else None,
        filed_at_source=source,
        filing_date=known.filing_date,
        period_end=header.period_end or hints.period_end,
    )


def _name_id(name: str | None) -> str | None:
    """Covers spell one company as "Apple Inc." and as "APPLE INC"."""
    words = re.findall(r"\w+", (name or "").lower())
    return "name-" + "-".join(words) if words else None
