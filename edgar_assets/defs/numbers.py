"""Facts from the SEC's companyfacts files. Those in filings are read with the filings."""

import dagster as dg

from edgar_assets.defs.common import StoreParam, report
from edgar_assets.store.tables.numbers.facts import COMPANY_FACTS, COMPANYFACTS_FILINGS


@dg.asset(deps=["raw_companyfacts", "imported_files"], group_name="numbers")
def companyfacts(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per fact in each company's newest stored companyfacts file."""
    from edgar_assets.pipeline.numbers.facts import load_companyfacts

    return report(store, COMPANY_FACTS, COMPANYFACTS_FILINGS, **load_companyfacts(store))
