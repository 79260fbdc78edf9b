"""Statements, ratios, theme exposure and insider trades, for one company or for a batch of them."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Annotated, Literal

import polars as pl
from pydantic import Field

from edgar_assets.dataset import Dataset
from edgar_assets.errors import InputError
from edgar_assets.queries.parameters import Companies, is_chosen, is_of_companies
from edgar_assets.queries.registry import RowSchema, described, query
from edgar_assets.semantic.companies import CompanyFinder

TRADES_SHOWN = 12

_LINES = tomllib.loads(files("dbt_project").joinpath("lines.toml").read_text(encoding="utf-8"))
STATEMENT_LINES = [metric for statement in _LINES.values() for metric in statement]  # in the order of the statements

# For the pages, which run each on a batch of companies. They show only fiscal years and quarters.
STATEMENT_FIGURES = """
    select company_id, cik, metric, statement, period_start, period_end, value, unit, fiscal_year, fiscal_quarter,
        fiscal_period, is_annual, is_quarterly, concept, is_derived, is_restated, revision, first_value,
        share_basis, accession, document_id, chunk_idx
    from fundamentals where (is_annual or is_quarterly) and value is not null
    order by period_end desc, metric, period_start desc
"""
MARGINS = """
    select company_id, metric, period_end, value, currency as unit, fiscal_year, fiscal_quarter, is_annual,
        is_quarterly
    from derived_metrics
    where metric in ('gross_margin', 'operating_margin', 'net_margin') and (is_annual or is_quarterly)
        and isfinite(value)
    order by period_end desc, metric
"""
# For each theme, the closest passage in the latest report that has one.
THEME_EVIDENCE = """
    select company_id, factor, accession, form, period_end, evidence[1].document_id as document_id,
        evidence[1].chunk_idx as chunk_idx
    from filing_exposures where period_kind is not null and len(evidence) > 0
    qualify row_number() over (
        partition by company_id, factor order by period_kind, period_end desc, filed_at, accession
    ) = 1
"""
LATEST_TRADES = f"""
    select company_id, accession, form, owner_name, security_title, transaction_date, transaction_code,
        acquired_disposed, shares, price_per_share, shares_owned_after,
        row_number() over (
            partition by company_id order by transaction_date desc, accession desc, is_derivative, row_idx
        ) as position
    from insider_transactions where not is_holding
    qualify position <= {TRADES_SHOWN} order by position
"""

Metric = Annotated[str | None, described("Only these metrics, with commas.")]
Period = Annotated[Literal["annual", "quarterly", "ttm"] | None, Field(description="Only periods of this kind.")]


@query("/fundamentals", RowSchema("Fundamental", "fundamentals"))
def fundamentals(data: Dataset, company: Companies, metric: Metric = None, period: Period = None) -> pl.DataFrame:
    """Standard statement lines, the latest period first, each with the filing and chunk that gives it."""
    frame = _figures(data, "fundamentals", company, period)
    return frame.filter(is_chosen(frame, "metric", metric, STATEMENT_LINES))


@query("/metrics", RowSchema("Metric", "derived_metrics"))
def metrics(data: Dataset, company: Companies, metric: Metric = None, period: Period = None) -> pl.DataFrame:
    """Margins, returns, leverage, liquidity and turnover, the latest period first."""
    frame = _figures(data, "derived_metrics", company, period)
    # Of every company and time: that a bank has no gross margin does not make the name a mistake.
    names = data.today.rows("select distinct metric from derived_metric_versions order by all") if metric else []
    return frame.filter(is_chosen(frame, "metric", metric, [name for (name,) in names]))


def _figures(data: Dataset, table: str, companies: Sequence[str], period: str | None) -> pl.DataFrame:
    if not (ids := CompanyFinder(data).find_all(companies)):
        raise InputError("Give a company: a CIK, a ticker or a name.")
    frame = data.query(f"from {table} order by period_end desc, metric, period_start desc, company_id", companies=ids)
    return frame.filter(f"is_{period}") if period else frame


@query("/factors", RowSchema("Factor", "factor_panel", without=["evidence"]))
def factors(
    data: Dataset, company: Companies = (), factor: Annotated[str | None, described("Only this theme.", "ai")] = None
) -> pl.DataFrame:
    """Each report's exposure to each theme, the latest period first."""
    # The whole panel is read, since each score is relative to other companies.
    frame = data.query("select * exclude (evidence) from factor_panel order by period_end desc, company_id, factor")
    return frame.filter(is_chosen(frame, "factor", factor, ()), is_of_companies(data, company))
