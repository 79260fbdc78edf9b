"""Macro series from FRED."""

import dagster as dg

from edgar_assets.defs.common import Results, StoreParam, downloads, fetching, report
from edgar_assets.store.tables.enrichment import FRED_NOTICE, FRED_TERMS
from edgar_assets.store.tables.enrichment.series import FRED_REVISIONS, FRED_SERIES


@dg.asset(**fetching("raw_fred"))
def raw_fred(store: StoreParam) -> Results:
    """FRED's replies for each series of the chosen bundles. Does nothing without FRED_API_KEY."""
    from edgar_assets.pipeline.enrichment.fred import fetch_series

    tally = fetch_series(store)
    terms = [f"{FRED_NOTICE} Its terms: {FRED_TERMS}"] if tally.counts else []
    yield report(store, notice="\n".join(tally.problems + terms), **tally.counts)
    yield downloads(tally.problems)


@dg.asset(deps=[raw_fred], group_name="numbers")
def fred_series(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per stored FRED series, and one per value that it has ever had."""
    from edgar_assets.pipeline.enrichment.fred import load_series

    tally = load_series(store)
    return report(store, FRED_SERIES, FRED_REVISIONS, notice="\n".join(tally.problems), **tally.counts)
