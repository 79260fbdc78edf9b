"""What a search returns."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Repeat:
    """Another place where a hit's words stand."""

    accession: str
    document_id: str
    chunk_idx: int
    company_name: str | None
    form: str | None
    filed_at: datetime | None


@dataclass(frozen=True)
class Hit:
    accession: str
    document_id: str
    chunk_idx: int
    cik: int | None
    company_id: str
    company_name: str | None
    form: str | None
    document_type: str | None  # the form or exhibit type, such as EX-99.1
    part: str | None
    item: str | None
    heading_path: tuple[str, ...]
    page: int | None  # on which the chunk starts, counted from the first
    period_end: date | None
    filed_at: datetime | None
    score: float  # higher is better, within one search
    snippet: str  # an exact part of `text`
    highlights: tuple[tuple[int, int], ...]  # where the query's words stand in the snippet
    text: str  # the whole chunk
    char_start: int  # where the chunk stands in the document's markdown
    char_end: int
    source_document_url: str | None
    source_filing_url: str | None
    repeats: tuple[Repeat, ...]  # among the best matches only, newest first
    filing_id: str  # the accession, by the name that Document Reference gives it
