"""Statements, ratios, theme exposure and insider trades, for one company or for a batch of them."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from edgar_assets.web.dataset import Dataset

TRADES_SHOWN = 12


def fundamentals(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query("from fundamentals order by period_end desc, metric, period_start desc", companies=companies)


def statement_figures(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    """The part of `fundamentals` that pages show: fiscal years and quarters."""
    return data.query(
        """
        select company_id, cik, metric, statement, period_start, period_end, value, unit, fiscal_year, fiscal_quarter,
            fiscal_period, is_annual, is_quarterly, concept, is_derived, is_restated, revision, first_value,
            share_basis, accession, document_id, chunk_idx
        from fundamentals where (is_annual or is_quarterly) and value is not null
        order by period_end desc, metric, period_start desc
        """,
        companies=companies,
    )


def margins(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query(
        """
        select company_id, metric, period_end, value, currency as unit, fiscal_year, fiscal_quarter, is_annual,
            is_quarterly
        from derived_metrics
        where metric in ('gross_margin', 'operating_margin', 'net_margin') and (is_annual or is_quarterly)
            and isfinite(value)
        order by period_end desc, metric
        """,
        companies=companies,
    )


def derived_metrics(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query("from derived_metrics order by period_end desc, metric, period_start desc", companies=companies)


def metric_names(data: Dataset) -> list[str]:
    """Of every company and time: that a bank has no gross margin does not make the name a mistake."""
    return replace(data, as_of=None).query("select distinct metric from derived_metric_versions")["metric"].to_list()


def factors(data: Dataset) -> pl.DataFrame:
    """The whole panel, since each score is relative to other companies."""
    return data.query("select * exclude (evidence) from factor_panel order by period_end desc, company_id, factor")


def evidence(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    """For each theme, the closest passage in the latest report that has one."""
    return data.query(
        """
        select company_id, factor, accession, form, period_end, evidence[1].document_id as document_id,
            evidence[1].chunk_idx as chunk_idx
        from filing_exposures where period_kind is not null and len(evidence) > 0
        qualify row_number() over (
            partition by company_id, factor order by period_kind, period_end desc, filed_at, accession
        ) = 1
        """,
        companies=companies,
    )


def latest_trades(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query(
        f"""
        select company_id, accession, form, owner_name, security_title, transaction_date, transaction_code,
            acquired_disposed, shares, price_per_share, shares_owned_after,
            row_number() over (
                partition by company_id order by transaction_date desc, accession desc, is_derivative, row_idx
            ) as position
        from insider_transactions where not is_holding
        qualify position <= {TRADES_SHOWN} order by position
        """,
        companies=companies,
    )
