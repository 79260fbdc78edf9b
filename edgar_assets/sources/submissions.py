"""The submissions JSON: a company's header and recent filings, and the continuation pages that hold its older ones."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

import polars as pl
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from edgar_assets.clock import EASTERN
from edgar_assets.errors import BadReplyError
from edgar_assets.sources.archives import ACCESSION

FILE_NAME = re.compile(r"CIK(\d{10})(?:-submissions-(\d+))?\.json")


def parse_day(text: object) -> date | None:
    """The day with which a date or a time stamp begins; None for a blank or anything else."""
    try:
        return date.fromisoformat(str(text)[:10])
    except ValueError:
        return None


_Texts = list[str | None]
_Day = Annotated[date | None, BeforeValidator(parse_day)]


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _FilingArrays(_Model):
    accession_number: list[Annotated[str, Field(pattern=f"^{ACCESSION}$")]]
    filing_date: _Texts = []
    form: _Texts = []
    report_date: _Texts = []
    acceptance_date_time: _Texts = []
    size: list[int | None] = []
    is_xbrl: list[int | None] = Field([], alias="isXBRL")
    primary_document: _Texts = []


class Page(_Model):
    name: str = Field(pattern=r"^CIK\d{10}-submissions-\d+\.json$")
    filing_count: int = 0
    filing_from: _Day = None
    filing_to: date = date.max


class _Filings(_Model):
    recent: _FilingArrays
    files: list[Page] = []


class FormerName(_Model):
    name: str | None = None
    first_day: _Day = Field(None, alias="from")
    last_day: _Day = Field(None, alias="to")


class CompanyHeader(_Model):
    cik: int = Field(ge=0, lt=10**10)
    name: str | None = None
    entity_type: str | None = None
    sic: str | None = None
    sic_description: str | None = None
    tickers: _Texts = []
    exchanges: _Texts = []
    ein: str | None = None
    lei: str | None = None
    category: str | None = None
    fiscal_year_end: str | None = None
    state_of_incorporation: str | None = None
    addresses: dict[str, dict[str, Any] | None] = {}
    former_names: list[FormerName] = []


class _MainFile(CompanyHeader):
    filings: _Filings


@dataclass(frozen=True)
class Submissions:
    filings: pl.DataFrame
    header: CompanyHeader | None  # None for a continuation page
    pages: list[Page]

    @property
    def newest(self) -> date | None:
        return self.filings.select(pl.col("filing_date").max()).item()  # type: ignore[no-any-return]


def file_name(cik: int) -> str:
    return f"CIK{cik:010}.json"


def read_submissions(body: bytes) -> Submissions:
    body = body.removeprefix(b"\xef\xbb\xbf")
    try:
        if b'"recent"' not in body:
            return Submissions(_filings_frame(_FilingArrays.model_validate_json(body)), None, [])
        main = _MainFile.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise BadReplyError(f"It is not a whole submissions file: {place} {problem['msg']}.") from None
    return Submissions(_filings_frame(main.filings.recent), main, main.filings.files)


def _filings_frame(arrays: _FilingArrays) -> pl.DataFrame:
    count = len(arrays.accession_number)
    columns = {name: values or [None] * count for name, values in arrays}
    if any(len(values) != count for values in columns.values()):
        raise BadReplyError("The submissions file's lists differ in length.")
    schema = {name: pl.Int64 if name in ("size", "is_xbrl") else pl.String for name in columns}
    # The trailing Z is sometimes true and sometimes stands on Eastern digits. Eastern is the later reading.
    digits = pl.col("acceptance_date_time").str.head(19)
    accepted = digits.str.to_datetime("%Y-%m-%dT%H:%M:%S", time_unit="us", strict=False).dt.replace_time_zone(
        EASTERN.key, ambiguous="latest", non_existent="null"
    )
    is_only_a_date = digits.str.contains("T0[045]:00:00")  # midnight, in either zone
    return pl.DataFrame(columns, schema).select(
        pl.col("form", "size"),
        accession="accession_number",
        filing_date=pl.col("filing_date").str.to_date("%Y-%m-%d", strict=False),
        period_end=pl.col("report_date").str.to_date("%Y-%m-%d", strict=False),
        accepted_by=pl.when(~is_only_a_date).then(accepted).dt.convert_time_zone("UTC"),
        is_xbrl=pl.col("is_xbrl") > 0,
        primary_document=pl.col("primary_document").replace("", None),
    )
