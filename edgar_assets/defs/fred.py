"""Macro series from FRED."""

import dagster as dg

from edgar_assets.defs.common import FETCHES, StoreParam, note_downloads, report
from edgar_assets.store.tables.enrichment import FRED_NOTICE, FRED_TERMS
from edgar_assets.store.tables.enrichment.series import FRED_REVISIONS, FRED_SERIES


@dg.asset(group_name="sources", tags=FETCHES)
def raw_fred(store: StoreParam) -> dg.MaterializeResult[None]:
    """FRED's replies for each series of the chosen bundles. Does nothing without FRED_API_KEY."""
    from edgar_assets.pipeline.enrichment.fred import fetch_series

    tally = fetch_series(store)
    terms = [f"{FRED_NOTICE} Its terms: {FRED_TERMS}"] if tally.counts else []
    note_downloads(store, "raw_fred", tally.problems)
    return report(store, notice="\n".join(tally.problems + terms), **tally.counts)


@dg.asset(deps=[raw_fred], group_name="numbers")
def fred_series(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per stored FRED series, and one per value that it has ever had."""
    from edgar_assets.pipeline.enrichment.fred import load_series

    tally = load_series(store)
    return report(store, FRED_SERIES, FRED_REVISIONS, notice="\n".join(tally.problems), **tally.counts)
