"""A company's page and its downloads."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import polars as pl
from markupsafe import Markup

from edgar_assets.web import charts, formats
from edgar_assets.web.charts import Point
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.links import slug
from edgar_assets.web.pages.page import Grouped, Page, Row, rows_by
from edgar_assets.web.pages.statements import period_name, statements
from edgar_assets.web.queries import filings, numbers, projects

DOWNLOADS = ("fundamentals", "filings")
FILINGS_SHOWN = 100
PROJECTS_SHOWN = 200

_HEADLINE = ("revenue", "net_income", "operating_cash_flow", "total_assets")
_MARGINS = {"gross_margin": "Gross", "operating_margin": "Operating", "net_margin": "Net"}
_BARS = {"quarterly": (16, 91), "annual": (10, 365)}  # how many, and the days between two


class Chart(NamedTuple):
    title: str
    note: str
    svg: Markup
    legend: Sequence[str] = ()


class Theme(NamedTuple):
    latest: Row
    svg: Markup
    evidence: Row | None


class CompanyPages:
    """The pages of a batch of companies. Each table is read once, when it is first needed."""

    def __init__(self, data: Dataset, companies: Sequence[str]) -> None:
        self.data, self.companies = data, companies
        self._read: dict[object, Grouped] = {}

    def of(self, company: Row, query: Callable[[Dataset, Sequence[str]], pl.DataFrame]) -> pl.DataFrame:
        if query not in self._read:
            self._read[query] = Grouped(query(self.data, self.companies), "company_id")
        return self._read[query][company["company_id"]]

    @cached_property
    def _factors(self) -> Grouped:
        return Grouped(numbers.factors(self.data).filter(pl.col("company_id").is_in(self.companies)), "company_id")

    @cached_property
    def _projects(self) -> Grouped:
        return Grouped(projects.projects(self.data).filter(pl.col("company_id").is_in(self.companies)), "company_id")

    def download(self, company: Row, name: str) -> pl.DataFrame:
        return self.of(company, {"fundamentals": numbers.fundamentals, "filings": filings.of_companies}[name])

    def page(self, company: Row) -> Page:
        figures, filed = self.of(company, numbers.fundamentals), self.of(company, filings.of_companies)
        own_projects = self._projects[company["company_id"]]
        headline = rows_by(
            figures.filter(pl.col("metric").is_in(_HEADLINE), pl.col("value").is_not_null())
            .select(
                "metric", "period_end", "value", "unit", "fiscal_year", "fiscal_quarter", "is_annual", "is_quarterly"
            )
            .to_dicts(),
            "metric",
        )
        drawn = (
            _bars(headline.get("revenue", [])),
            _bars(headline.get("net_income", [])),
            _margins(self.of(company, numbers.derived_metrics)),
        )
        context = {
            "company": company,
            "tiles": [tile for metric in _HEADLINE if (tile := _tile(headline.get(metric, [])))],
            "charts": [chart for chart in drawn if chart],
            "themes": _themes(self._factors[company["company_id"]], self.of(company, numbers.evidence)),
            "statements": {
                name: laid_out
                for name, columns in (("annual", 5), ("quarterly", 6))
                if (laid_out := statements(figures, name, columns))
            },
            "held": set(filed["accession"]),
            "trades": self.of(company, numbers.latest_trades).to_dicts(),
            "filings": filed.head(FILINGS_SHOWN).to_dicts(),
            "projects": own_projects.head(PROJECTS_SHOWN).to_dicts(),
            "project_count": len(own_projects),
        }
        return Page(f"companies/{slug(company['company_id'])}", "company.html", company["name"], context)


def _tile(rows: list[Row]) -> Row | None:
    """The latest year's figure, with its growth if the year before is comparable."""
    years = [row for row in rows if row["is_annual"]]
    if not years:
        return None
    now, growth = years[0], None
    for before in years[1:2]:
        is_adjacent = 350 < (now["period_end"] - before["period_end"]).days < 380
        if is_adjacent and before["unit"] == now["unit"] and min(before["value"], now["value"]) > 0:
            growth = now["value"] / before["value"] - 1
    return now | {"period": period_name(now, "annual"), "growth": growth}


def _series(rows: list[Row], currency_column: str) -> tuple[str, list[Row]]:
    """Recent quarters if most of them are there, or else years; newest first, and all in the latest currency."""
    for basis, (most, days_apart) in _BARS.items():
        own = [row for row in rows if row[f"is_{basis}"]]
        own = [
            row
            for row in own
            if row[currency_column] == own[0][currency_column]
            and (own[0]["period_end"] - row["period_end"]).days < (most - 0.5) * days_apart
        ]
        periods = len({row["period_end"] for row in own})
        if periods >= (7 if basis == "quarterly" else 2) and (rows[0]["period_end"] - own[0]["period_end"]).days < 370:
            return basis, own
    return "quarterly", [
        row for row in rows if row["is_quarterly"] and row[currency_column] == rows[0][currency_column]
    ][:6]


def _points(rows: list[Row], basis: str) -> list[Point]:
    return [Point(row["period_end"], row["value"], period_name(row, basis)) for row in reversed(rows)]


def _bars(rows: list[Row]) -> Chart | None:
    basis, rows = _series(rows, "unit")
    if not rows:
        return None
    title, note = formats.label(rows[0]["metric"]), f"{basis}, {rows[0]['unit']}"
    return Chart(title, note, charts.bars(f"{title}, {note}", _points(rows, basis), formats.compact, _BARS[basis][1]))


def _margins(ratios: pl.DataFrame) -> Chart | None:
    known = ratios.filter(pl.col("metric").is_in(list(_MARGINS)), pl.col("value").is_finite())
    wanted = ("metric", "period_end", "value", "currency", "fiscal_year", "fiscal_quarter", "is_annual", "is_quarterly")
    basis, rows = _series(known.select(wanted).to_dicts(), "currency")
    by_metric = rows_by(rows, "metric")
    series = {name: _points(by_metric[metric], basis) for metric, name in _MARGINS.items() if metric in by_metric}
    if not series:
        return None
    return Chart("Margins", basis, charts.lines(f"Margins, {basis}", series, _short_percent), list(series))


def _themes(panel: pl.DataFrame, evidence: pl.DataFrame) -> list[Theme]:
    """Annual and quarterly reports differ in what they cover, so a chart shows only one kind."""
    by_kind = rows_by(panel.to_dicts(), "period_kind")
    rows = by_kind.get("annual") or by_kind.get("quarterly", [])
    rows = [row for row in rows if row["exposure"] is not None]
    passages = {row["factor"]: row for row in evidence.iter_rows(named=True)}
    draw = partial(charts.lines, size=(264, 110), including=(0, max((row["exposure"] for row in rows), default=0)))
    themes = []
    for factor, own in rows_by(rows, "factor").items():
        stamp = "%Y" if own[0]["period_kind"] == "annual" else "%b %Y"
        points = [Point(row["period_end"], row["exposure"], f"{row['period_end']:{stamp}}") for row in reversed(own)]
        svg = draw(f"Exposure to {formats.label(factor)}", {factor: points}, _short_percent)
        themes.append(Theme(own[0], svg, passages.get(factor)))
    return sorted(themes, key=lambda theme: (-theme.latest["exposure"], theme.latest["factor"]))


def _short_percent(value: float) -> str:
    return f"{formats.number(100 * value, 1)}%"
