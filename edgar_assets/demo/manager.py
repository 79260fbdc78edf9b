"""An invented investment manager that holds the sample's companies, and its quarterly Forms 13F."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from edgar_assets.clock import EASTERN
from edgar_assets.demo.sample import COMPANIES

CIK, NAME, FORM = 9900200, "Harrowlight Lantern Capital LP", "13F-HR"

_CHIPS, _POWER, _FOODS = (company.name.upper() for company in COMPANIES)
_CUSIPS = {_CHIPS: "99900A101", _POWER: "99900B109", _FOODS: "99900C107"}  # from the range that is never assigned


class Position(NamedTuple):
    issuer: str
    shares: int
    price: float
    put_call: str | None = None

    @property
    def cusip(self) -> str:
        return _CUSIPS[self.issuer]

    @property
    def value(self) -> int:
        return round(self.shares * self.price)


@dataclass(frozen=True)
class HoldingsReport:
    accession: str
    period_end: date
    positions: tuple[Position, ...]
    form: str = FORM
    filename: str = "primary_doc.xml"

    @property
    def accepted(self) -> datetime:
        return datetime.combine(self.period_end + timedelta(45), time(11, 30), EASTERN)


REPORTS = (
    HoldingsReport(
        f"{CIK:010}-24-000001",
        date(2024, 6, 30),
        (Position(_CHIPS, 900_000, 97.3), Position(_POWER, 2_400_000, 37.45), Position(_FOODS, 650_000, 39.8)),
    ),
    HoldingsReport(
        f"{CIK:010}-24-000002",
        date(2024, 9, 30),
        (
            Position(_CHIPS, 1_150_000, 109.6),
            Position(_CHIPS, 200_000, 109.6, "Put"),
            Position(_POWER, 2_400_000, 38.1),
            Position(_FOODS, 410_000, 41.55),
        ),
    ),
)
