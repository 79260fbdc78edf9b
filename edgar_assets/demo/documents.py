"""Writes each invented filing as a complete submission text file, and notes the facts that it tags."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from edgar_assets.demo import manager, statements
from edgar_assets.demo.sample import COMPANIES, Filing, filings_of

NOTICE = "Invented sample for the edgar-assets demo. The company, its figures and its projects do not exist."


class Context(NamedTuple):
    start: date | None
    end: date
    segment: str | None


class Fact(NamedTuple):
    concept: str
    context: Context
    unit: str
    value: Decimal


@dataclass
class Tagger:
    """Makes inline XBRL tags, and remembers them for the hidden header and for companyfacts."""

    contexts: dict[Context, str] = field(default_factory=dict)
    facts: dict[Fact, None] = field(default_factory=dict)

    def context(self, start: date | None, end: date, segment: str | None = None) -> str:
        return self.contexts.setdefault(Context(start, end, segment), f"c-{len(self.contexts) + 1}")

    def number(self, line: statements.LineItem, column: statements.Column, segment: str | None = None) -> Markup:
        printed = column.values[line.name]
        scale, decimals = (0, 2) if line.unit == "USD/shares" else (3, -3)
        fact = Fact(line.concept, Context(column.start, column.end, segment), line.unit, printed * 10**scale)
        self.facts[fact] = None
        return Markup(
            '<ix:nonFraction name="us-gaap:{}" contextRef="{}" unitRef="{}" decimals="{}" scale="{}" '
            'format="ixt:num-dot-decimal"{}>{:,}</ix:nonFraction>'
        ).format(
            line.concept,
            self.context(column.start, column.end, segment),
            line.unit.replace("/", "Per"),
            decimals,
            scale,
            Markup(' sign="-"' if printed < 0 else ""),
            abs(printed),
        )


class RenderedFiling(NamedTuple):
    filing: Filing
    body: bytes
    facts: tuple[Fact, ...]


@cache
def rendered_filings() -> tuple[RenderedFiling, ...]:
    return tuple(_write(filing) for company in COMPANIES for filing in filings_of(company))


def submissions() -> dict[str, bytes]:
    """Every complete submission text file, by accession number."""
    of_companies = {each.filing.accession: each.body for each in rendered_filings()}
    return of_companies | {each.accession: _render("13F.txt", manager=manager, report=each) for each in manager.REPORTS}


def _write(filing: Filing) -> RenderedFiling:
    tagger, financials = Tagger(), statements.Financials(filing)
    body = _render("submission.txt", filing=filing, company=filing.company, financials=financials, tagger=tagger)
    return RenderedFiling(filing, body, tuple(tagger.facts))


def _render(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode("ascii", "xmlcharrefreplace")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["day"] = lambda day: f"{day:%B} {day.day}, {day.year}"
    templates.filters["millions"] = lambda thousands: f"${thousands / 1000:,.1f} million"
    templates.globals.update(NOTICE=NOTICE, lines=statements)
    return templates
