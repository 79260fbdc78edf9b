"""Filings that only state a ticker, put straight into a store."""

from datetime import UTC, datetime

from edgar_assets.store import Unit
from edgar_assets.store.tables.corpus import FILINGS, PARSED
from edgar_assets.store.tables.tickers import TICKER_STATEMENTS

COVER = "cover"


def state(store, *statements):
    """Each is a CIK, a year or None, a source, and tickers parted by spaces."""
    filings, rows = [], []
    for cik, year, source, tickers in statements:
        filing = {"accession": f"{cik}-{year}-{source}", "cik": cik, "company_name": f"Company {cik}"}
        filing["filed_at"] = year and datetime(year, 3, 1, tzinfo=UTC)
        tagged, untagged = (tickers.split(), []) if source == COVER else ([], tickers.split())
        filings.append(filing | {"company_id": str(cik), "form": "10-K", "tickers": tagged})
        rows += [filing | {"source": source, "ticker_idx": at, "ticker": each} for at, each in enumerate(untagged)]
    tables = {FILINGS: FILINGS.from_dicts(filings), TICKER_STATEMENTS: TICKER_STATEMENTS.from_dicts(rows)}
    store.commit(PARSED, [Unit(filing["accession"], str(filing["cik"])) for filing in filings], tables)
