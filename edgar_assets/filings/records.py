"""What the reader returns. Offsets are half-open; `start` and `end` count characters of a document's markdown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, NamedTuple


@dataclass(slots=True)
class Party:
    cik: int | None
    name: str
    role: str  # "filer", "issuer", "reporting_owner", "subject_company", "filed_by", ...
    sic: str | None = None
    state_of_incorporation: str | None = None
    fiscal_year_end: str | None = None  # MMDD


@dataclass(slots=True)
class Header:
    """A submission's SGML header or, for a lone document, what its cover page says."""

    dialect: Literal["txt", "nc", "document"]
    accession: str | None = None
    form: str | None = None
    filing_date: date | None = None
    accepted_at: datetime | None = None  # UTC
    period_end: date | None = None
    parties: list[Party] = field(default_factory=list)
    items: list[str] = field(default_factory=list)  # of an 8-K, as numbers: "2.02"
    is_correction: bool = False
    is_deletion: bool = False
    corrected_at: datetime | None = None  # UTC
    document_types: dict[int, str] = field(default_factory=dict)  # by sequence, as a correction restates them
    fields: dict[str, object] = field(default_factory=dict)  # the whole header; repeated blocks are lists

    @property
    def company(self) -> Party | None:
        """The party that the filing is about: the issuer or subject company if there is one, else the first."""
        subjects = (party for party in self.parties if party.role in ("issuer", "subject_company"))
        return next(subjects, self.parties[0] if self.parties else None)


@dataclass(slots=True)
class Chunk:
    index: int
    prefix: str  # a repeated table header, if any
    start: int
    end: int
    section: int  # index of the section that owns it, in Filing.sections
    heading_path: tuple[str, ...]
    page: int
    source: str = field(repr=False)  # its document's markdown, which is shared and not copied

    @property
    def text(self) -> str:
        return self.prefix + self.source[self.start : self.end]

    @property
    def prefix_length(self) -> int:
        return len(self.prefix)


@dataclass(slots=True)
class Document:
    sequence: int
    type: str
    filename: str | None
    description: str | None
    format: str  # "html", "text", "pdf", "xml", "xbrl", "generated", "graphic", "binary"
    raw_start: int  # of its body, in the filing's uncompressed bytes
    raw_end: int
    number: int | None = None  # the n of `accession|n`: counts, from 0, only the documents that gave chunks
    markdown: str = ""
    chunks: list[Chunk] = field(default_factory=list)
    pages: int = 0
    sibling_of: int | None = None  # for a PDF copy, the sequence of the HTML document that is read instead
    note: str | None = None  # why a document has no text


class Span(NamedTuple):
    document: int  # Document.number
    start: int
    end: int


@dataclass(slots=True)
class Section:
    index: int
    kind: str  # "item", "cover", "signatures", "exhibit", "full_document", ...
    part: str | None
    item: str | None
    title: str
    topic: str | None  # what the Item meant in its year: "risk_factors", "mda", ...
    method: str  # how it was found
    sources: Mapping[int, str] = field(repr=False)  # the markdown of each document, which is shared and not copied
    spans: list[Span]  # its own text
    targets: list[Span] = field(default_factory=list)  # what a pointer refers to; another section owns its chunks
    is_pointer: bool = False
    combined_with: int | None = None  # under a heading of several Items, the section that owns the chunks

    @property
    def text(self) -> str:
        """Of its spans, then of its targets."""
        spans = self.spans + self.targets
        return "\n\n".join(self.sources[document][start:end].strip("\n") for document, start, end in spans)


@dataclass(slots=True)
class Fact:
    concept: str
    period_start: date | None
    period_end: date | None  # None only in a "forever" context
    value: Decimal | None
    unit: str | None
    dimensions: Mapping[str, str]
    decimals: int | None = None  # None when exact or not stated
    text: str | None = None  # the value of a fact that is not a number
    document: int | None = None  # Document.number and Chunk.index of the place that shows an inline fact
    chunk: int | None = None
    problem: str | None = None  # why a number could not be read


@dataclass(slots=True)
class Filing:
    header: Header
    documents: list[Document]  # the primary one first
    sections: list[Section]
    facts: list[Fact]
    raw: bytes = field(repr=False)  # uncompressed
