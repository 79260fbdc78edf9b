"""The invented companies, read from companies/*.toml, and the filings that each one makes."""

import tomllib
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel

from edgar_assets.clock import EASTERN

YEARS = (2022, 2023, 2024)
FIRST_YEAR = YEARS[0] - 1  # the accounts start a year early, for the comparative columns


class Passage(BaseModel):
    """A titled paragraph that annual reports carry for a span of fiscal years."""

    title: str
    text: str
    since: int = YEARS[0]
    until: int = YEARS[-1]


class Update(BaseModel):
    """What reports say about a project from a day on. One with a headline is also announced in an 8-K."""

    day: date
    text: str
    headline: str | None = None
    comment: str | None = None
    final: bool = False


class Trade(BaseModel):
    day: date
    owner: str
    owner_cik: int
    role: str
    code: str
    shares: int
    price: float
    held_after: int


class Restatement(BaseModel):
    """Rebates of one fourth quarter, which the next annual report moves from expenses to revenue."""

    year: int
    thousands: int


class Company(BaseModel):
    cik: int
    ticker: str
    name: str
    sic: str
    industry: str
    city: str
    state: str
    year_end_month: int
    revenue: list[float]  # millions, for each quarter from FIRST_YEAR
    gross_margin: list[float]  # this and the next two: for each year from FIRST_YEAR
    capex_share: list[float]
    first_segment_share: list[float]
    research_share: float
    shares: int  # thousands
    segments: tuple[str, str]
    properties: str
    drivers: dict[int, str]
    business: list[Passage]
    risks: list[Passage]
    projects: dict[str, list[Update]]
    trades: list[Trade]
    restatement: Restatement | None = None

    def quarter_end(self, quarter: int) -> date:
        """Quarters count from 0, the first of FIRST_YEAR."""
        return date(FIRST_YEAR - 1, self.year_end_month, 1) + relativedelta(months=3 * quarter + 3, day=31)

    def quarter_start(self, quarter: int) -> date:
        return self.quarter_end(quarter - 1) + timedelta(days=1)


@dataclass(frozen=True)
class Filing:
    company: Company
    form: str
    day: date
    period_end: date
    quarter: int = 0
    items: tuple[str, ...] = ()
    update: Update | None = None
    trade: Trade | None = None
    accession: str = ""

    @property
    def accepted(self) -> datetime:
        return datetime.combine(self.day, time(16, 5 + self.day.day, self.day.month), EASTERN)

    @property
    def fiscal_year(self) -> int:
        return FIRST_YEAR + self.quarter // 4

    @property
    def fiscal_period(self) -> str:
        return "FY" if self.form == "10-K" else f"Q{self.quarter % 4 + 1}"

    @property
    def filename(self) -> str:
        return "form4.xml" if self.trade else f"{self.company.ticker.lower()}-{self.period_end:%Y%m%d}.htm"

    def current(self, passages: list[Passage]) -> list[Passage]:
        return [passage for passage in passages if passage.since <= self.fiscal_year <= passage.until]

    def project_news(self) -> list[Update]:
        """The latest update on each project. One that has ended drops out after a few months."""
        known = ([each for each in updates if each.day <= self.day] for updates in self.company.projects.values())
        latest = (updates[-1] for updates in known if updates)
        return [update for update in latest if not update.final or (self.day - update.day).days < 130]


def filings_of(company: Company) -> list[Filing]:
    """Oldest first."""
    filings = []
    for quarter in range(4, len(company.revenue)):
        end = company.quarter_end(quarter)
        form, delay = ("10-K", 50) if quarter % 4 == 3 else ("10-Q", 29)
        day = end + relativedelta(days=delay, weekday=1 + company.cik % 3)
        filings.append(Filing(company, form, day, end, quarter))
    earnings_day = filings[-1].day - timedelta(weeks=2)
    filings.append(Filing(company, "8-K", earnings_day, earnings_day, filings[-1].quarter, ("2.02", "9.01")))
    announced = (update for updates in company.projects.values() for update in updates if update.headline)
    filings += [Filing(company, "8-K", each.day, each.day, items=("8.01", "9.01"), update=each) for each in announced]
    filings += [Filing(company, "4", trade.day + timedelta(1), trade.day, trade=trade) for trade in company.trades]
    return [
        replace(filing, accession=f"{company.cik:010}-{filing.day:%y}-{number:06}")
        for number, filing in enumerate(sorted(filings, key=lambda filing: filing.day), 1)
    ]


COMPANIES = tuple(
    Company(**tomllib.loads(path.read_text(encoding="utf-8")))
    for path in sorted(Path(__file__).with_name("companies").glob("*.toml"))
)
