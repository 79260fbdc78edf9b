"""A company's fundamentals laid out as three statements, with a column for each period."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import polars as pl

from edgar_assets.queries.numbers import STATEMENT_LINES
from edgar_assets.queries.registry import Row
from edgar_assets.web import formats
from edgar_assets.web.pages.page import rows_by

STATEMENTS = {"income": "Income statement", "balance": "Balance sheet", "cash_flow": "Cash flow"}
_POSITIONS = {metric: position for position, metric in enumerate(STATEMENT_LINES)}
_TOTALS = {"revenue", "operating_income", "net_income", "total_assets", "total_liabilities", "total_equity"}
_TOTALS |= {"operating_cash_flow", "investing_cash_flow", "financing_cash_flow"}
# With no minority interests these repeat another line, and are then left out.
_USUALLY_EQUAL = {"consolidated_net_income": "net_income", "shareholders_equity": "total_equity"}
_REVISIONS = {
    "rounding": ", with other rounding",
    "split": ", before a stock split",
    "sign_or_scale": "; one of the two was mistagged",
    "concept": ", under another concept",
}


class Period(NamedTuple):
    end: date
    name: str
    currency: str | None


class Figure(NamedTuple):
    text: str
    note: str
    marks: str  # derived, restated or both
    source: Row


class StatementRow(NamedTuple):
    label: str
    concept: str | None  # of the latest figure
    is_total: bool
    figures: list[Figure | None]


@dataclass(frozen=True)
class Statement:
    title: str
    scale: str
    periods: list[Period]
    lines: list[StatementRow]
    spans_a_split: bool


def period_name(row: Row, basis: str) -> str:
    if row["fiscal_year"] is None:
        return formats.day(row["period_end"])
    return (
        f"FY{row['fiscal_year']}" if basis == "annual" else f"Q{row['fiscal_quarter']} FY{row['fiscal_year'] % 100:02}"
    )


def statements(figures: pl.DataFrame, basis: str, columns: int) -> list[Statement]:
    """`basis` is annual or quarterly."""
    is_recent = pl.col("period_end").rank("dense", descending=True).over("statement") <= columns
    recent = figures.filter(f"is_{basis}").filter(is_recent)
    by_statement = rows_by(recent.to_dicts(), "statement")
    return [_statement(title, by_statement[name], basis) for name, title in STATEMENTS.items() if name in by_statement]


def _statement(title: str, rows: list[Row], basis: str) -> Statement:
    largest = max(abs(row["value"]) for row in rows)
    scale, words = (1e6, "millions") if largest >= 1e8 else (1e3, "thousands") if largest >= 1e5 else (1, "units")
    places = 1 if scale > 1 and largest < 1e4 * scale else 0
    periods = [
        Period(end, period_name(same[0], basis), next((row["unit"] for row in same if _is_money(row)), None))
        for end, same in sorted(rows_by(rows, "period_end").items(), reverse=True)
    ]
    by_metric, lines = rows_by(rows, "metric"), []
    values = {metric: [(row["period_end"], row["value"]) for row in own] for metric, own in by_metric.items()}
    for metric in sorted(by_metric, key=lambda metric: (_POSITIONS.get(metric, len(_POSITIONS)), metric)):
        if values[metric] != values.get(_USUALLY_EQUAL.get(metric)):
            concept = by_metric[metric][0]["concept"]
            figures = {row["period_end"]: _figure(row, concept, scale, places) for row in by_metric[metric]}
            in_columns = [figures.get(each.end) for each in periods]
            lines.append(StatementRow(formats.label(metric), concept, metric in _TOTALS, in_columns))
    caption = f"In {words}" + ", except per share" * any(map(_is_per_share, rows))
    return Statement(title, caption, periods, lines, len({row["share_basis"] for row in rows} - {None}) > 1)


def _is_per_share(row: Row) -> bool:
    return bool(row["unit"] and row["unit"].endswith("/shares"))


def _is_money(row: Row) -> bool:
    return bool(row["unit"]) and "shares" not in row["unit"]


def _figure(row: Row, usual_concept: str | None, scale: float, places: int) -> Figure:
    if _is_per_share(row):
        scale, places = 1, 2

    def show(value: float) -> str:
        digits = f"{abs(value) / scale:,.{places}f}"
        return f"({digits})" if value < 0 else digits

    notes = []
    if row["is_derived"] or row["concept"] != usual_concept:
        notes.append(f"{'Derived from' if row['is_derived'] else 'Tagged as'} {row['concept']}.")
    if row["revision"]:
        notes.append(f"First reported as {show(row['first_value'])}{_REVISIONS.get(row['revision'], '')}.")
    marks = " ".join(mark for mark in ("derived", "restated") if row[f"is_{mark}"])
    return Figure(show(row["value"]), " ".join(notes), marks, row)
