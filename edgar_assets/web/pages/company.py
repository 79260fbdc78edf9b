"""A company's page and its downloads."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import polars as pl
from markupsafe import Markup

from edgar_assets.dataset import Dataset
from edgar_assets.queries import filings, numbers, projects
from edgar_assets.queries.registry import Query, Row
from edgar_assets.web import charts, formats
from edgar_assets.web.charts import Point
from edgar_assets.web.links import slug
from edgar_assets.web.pages.page import Grouped, Page, rows_by
from edgar_assets.web.pages.statements import period_name, statements

DOWNLOADS = ("fundamentals", "filings")
FILINGS_SHOWN = 100
PROJECTS_SHOWN = 200

_HEADLINE = ("revenue", "net_income", "operating_cash_flow", "total_assets")
_PLOTTED = ("metric", "period_end", "value", "unit", "fiscal_year", "fiscal_quarter", "is_annual", "is_quarterly")
_DOWNLOADED = ("metric", "period_start", "period_end", "fiscal_period", "value", "unit", "is_derived", "accession")
_ENOUGH_QUARTERS = 8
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

    def _rows_of(self, company: Row, query: str | Query[..., pl.DataFrame]) -> pl.DataFrame:
        """SQL is run on the batch alone. A declared query is of every company, and its result is cached."""
        if query not in self._read:
            if isinstance(query, str):
                rows = self.data.query(query, companies=self.companies)
            else:
                rows = query.run(self.data).filter(pl.col("company_id").is_in(self.companies))
            self._read[query] = Grouped(rows, "company_id")
        return self._read[query][company["company_id"]]

    def download(self, company: Row, name: str) -> pl.DataFrame:
        if name == "filings":
            return self._rows_of(company, filings.FILINGS)
        return self._rows_of(company, numbers.STATEMENT_FIGURES).select(_DOWNLOADED)

    def page(self, company: Row) -> Page:
        figures, filed = self._rows_of(company, numbers.STATEMENT_FIGURES), self._rows_of(company, filings.FILINGS)
        headline = rows_by(figures.select(_PLOTTED).filter(pl.col("metric").is_in(_HEADLINE)).to_dicts(), "metric")
        drawn = (
            _bar_chart(headline.get("revenue", [])),
            _bar_chart(headline.get("net_income", [])),
            _margin_chart(self._rows_of(company, numbers.MARGINS)),
        )
        context = {
            "company": company,
            "tiles": [tile for metric in _HEADLINE if (tile := _latest_year(headline.get(metric, [])))],
            "charts": [chart for chart in drawn if chart],
            "themes": _themes(self._rows_of(company, numbers.factors), self._rows_of(company, numbers.THEME_EVIDENCE)),
            "statements": {
                name: laid_out
                for name, columns in (("annual", 5), ("quarterly", 6))
                if (laid_out := statements(figures, name, columns))
            },
            "held": set(filed["accession"]),
            "trades": self._rows_of(company, numbers.LATEST_TRADES).to_dicts(),
            "filings": filed.head(FILINGS_SHOWN).to_dicts(),
            "projects": self._rows_of(company, projects.list_projects).head(PROJECTS_SHOWN).to_dicts(),
        }
        return Page(f"companies/{slug(company['company_id'])}", "company.html", company["name"], context)


def _latest_year(rows: list[Row]) -> Row | None:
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


def _recent_periods(rows: list[Row]) -> tuple[str, list[Row]]:
    """Recent quarters if there are enough of them, or else years; newest first, and all in the latest currency."""
    recent = {}
    for basis, (most, days_apart) in _BARS.items():
        own = [row for row in rows if row[f"is_{basis}"] and row["unit"] == rows[0]["unit"]]
        recent[basis] = [
            row for row in own if (rows[0]["period_end"] - row["period_end"]).days < (most - 0.5) * days_apart
        ]
    quarters, years = (len({row["period_end"] for row in recent[basis]}) for basis in ("quarterly", "annual"))
    basis = "quarterly" if quarters >= _ENOUGH_QUARTERS or quarters > years else "annual"
    return basis, recent[basis]


def _points(rows: list[Row], basis: str) -> list[Point]:
    return [Point(row["period_end"], row["value"], period_name(row, basis)) for row in reversed(rows)]


def _bar_chart(rows: list[Row]) -> Chart | None:
    basis, rows = _recent_periods(rows)
    if not rows:
        return None
    title, note = formats.label(rows[0]["metric"]), f"{basis}, {rows[0]['unit']}"
    return Chart(title, note, charts.bars(f"{title}, {note}", _points(rows, basis), formats.compact, _BARS[basis][1]))


def _margin_chart(ratios: pl.DataFrame) -> Chart | None:
    basis, rows = _recent_periods(ratios.to_dicts())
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
