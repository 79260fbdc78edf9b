"""The records that pass between the steps. Offsets are half-open and count characters of markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple


class Passage(NamedTuple):
    """An unbroken stretch of a section's text, and where it starts in its document."""

    document_id: str
    start: int
    text: str


@dataclass(frozen=True, slots=True)
class Window:
    """Sentences of one paragraph that may describe a project."""

    document_id: str
    start: int
    text: str
    heading: str | None = None
    filer: str = ""  # its name identifies no project
    scale: int = 1  # what a bare "$2,995" is multiplied by, where the section says "dollars in millions"

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(slots=True)
class Claim:
    """What a backend says of one project, unchecked. All but the type and the status are the filing's own words."""

    quote: str
    project_type: str
    status: str = "unknown"
    name: str | None = None
    subject: str | None = None  # what is built, bought or closed: "distribution center"
    location: str | None = None
    total_cost: str | None = None
    spent_to_date: str | None = None
    capacity: str | None = None
    start: str | None = None
    completion: str | None = None
    partners: tuple[str, ...] = ()
    technologies: tuple[str, ...] = ()

    @property
    def is_identified(self) -> bool:
        has_amount = self.total_cost or self.spent_to_date or self.capacity
        return bool(self.name or self.location or self.partners or has_amount or " " in (self.subject or ""))


class Money(NamedTuple):
    amount: float
    currency: str


class Capacity(NamedTuple):
    value: float
    unit: str


@dataclass(frozen=True, slots=True)
class Place:
    town: str | None = None
    region: str | None = None  # a state or province
    country: str | None = None  # ISO 3166 alpha-2
    latitude: float | None = None
    longitude: float | None = None


class Period(NamedTuple):
    """A date as vague as its wording: "in 2025" runs from January 1 to December 31."""

    first: date
    last: date


@dataclass(frozen=True, slots=True)
class Mention:
    """A claim whose words were found in the source, with its amounts, dates and place read."""

    claim: Claim
    document_id: str
    start: int
    end: int
    short_name: str | None
    place: Place | None
    total_cost: Money | None
    spent_to_date: Money | None
    capacity: Capacity | None
    started: Period | None
    completion: Period | None


class Rejection(NamedTuple):
    """A claim, or one field of it, that the source does not support."""

    quote: str | None
    field: str
    value: str | None
    reason: str


class StoredMention(NamedTuple):
    """A stored mention, as resolution, timelines and the graph read it: what one filing reported of one project."""

    mention_id: str
    accession: str
    company_id: str
    project_type: str
    status: str = "unknown"
    filed_at: datetime | None = None
    reported_on: date | None = None
    section_idx: int = 0
    char_start: int = 0
    cik: int | None = None
    company_name: str | None = None
    sic: str | None = None
    name: str | None = None
    short_name: str | None = None
    subject: str | None = None
    location: str | None = None
    town: str | None = None
    region: str | None = None
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    amount: float | None = None
    currency: str | None = None
    spent: float | None = None
    spent_currency: str | None = None
    capacity: float | None = None
    capacity_unit: str | None = None
    start_date: date | None = None
    completion_from: date | None = None
    completion_by: date | None = None
    partners: Sequence[str] = ()
    technologies: Sequence[str] = ()
