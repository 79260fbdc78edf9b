"""What FRED's replies say, and the revisions that follow from them."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Annotated, NamedTuple, TypeVar

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, FiniteFloat, ValidationError

from edgar_assets.clock import end_of_day
from edgar_assets.errors import SourceError

FIRST_DAY, LAST_DAY = date(1776, 7, 4), date(9999, 12, 31)  # FRED's spelling of "all vintages"

Model = TypeVar("Model", bound=BaseModel)


class Series(BaseModel):
    title: str
    units: str
    frequency: str
    seasonal_adjustment: str | None = None
    notes: str | None = None
    # Its offset has hours only, which pydantic does not read.
    last_updated: Annotated[AwareDatetime, BeforeValidator(lambda text: datetime.fromisoformat(str(text)))]


class SeriesReply(BaseModel):
    seriess: list[Series] = Field(min_length=1)


class Observation(BaseModel):
    realtime_start: date
    realtime_end: date
    date: date
    value: Annotated[FiniteFloat | None, BeforeValidator(lambda text: None if text == "." else text)]


class Page(BaseModel):
    count: int  # in all pages
    observations: list[Observation] = []
    vintage_dates: list[date] = []


class ErrorReply(BaseModel):
    error_message: str


class Span(NamedTuple):
    """A value, and the time during which it was the latest."""

    date: date
    value: float | None
    since: datetime
    until: datetime | None
    raw_sha256: str


def parse(model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the body"
        raise SourceError(f"FRED's reply cannot be read ({where}: {problem['msg']}).") from None


def error_message(body: bytes) -> str:
    try:
        return " ".join(ErrorReply.model_validate_json(body).error_message.split())
    except ValidationError:
        return "a page that is not one of its errors."


def vintage_spans(page: Page, raw_sha256: str) -> Iterator[Span]:
    """A vintage has a day but no time, so its values count as known when that day ends."""
    for each in page.observations:
        until = None if each.realtime_end == LAST_DAY else end_of_day(each.realtime_end + timedelta(days=1))
        yield Span(each.date, each.value, end_of_day(each.realtime_start), until, raw_sha256)


def revisions(spans: Iterable[Span]) -> Iterator[tuple[date, float | None, datetime, str]]:
    """Each change of a date's value, in order. A span that no other follows means that FRED dropped the value: NULL.

    FRED cuts spans at the edges of the period asked for, so one that only continues another is no change.
    """
    events: dict[tuple[date, datetime], tuple[float | None, str]] = {}
    for span in spans:
        events[span.date, span.since] = span.value, span.raw_sha256
        if span.until:
            events.setdefault((span.date, span.until), (None, span.raw_sha256))
    previous = None
    for (day, known_at), (value, raw_sha256) in sorted(events.items()):
        if (day, value) != previous:
            yield day, value, known_at, raw_sha256
        previous = day, value
