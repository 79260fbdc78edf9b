"""Generated rows go into a store as a stage would commit them."""

from collections.abc import Mapping, Sequence

import polars as pl

from edgar_assets.store import Store, Unit
from edgar_assets.store.schema import Table


def commit_rows(store: Store, units: Sequence[Unit], rows: Mapping[Table, pl.DataFrame]) -> None:
    """The tables are of one stage. A column that a frame lacks is NULL, and one that its table lacks is dropped."""
    filled = {
        table: frame.select(name if name in frame.columns else pl.lit(None).alias(name) for name in table.column_names)
        for table, frame in rows.items()
    }
    store.commit(next(iter(rows)).stage, units, filled)


def filing_units(store: Store, rows: pl.DataFrame, version: str = "") -> list[Unit]:
    basis, filings = store.ledger.seq(), rows.select("accession", "company_id").unique(maintain_order=True)
    return [Unit(accession, company, version, basis) for accession, company in filings.rows()]
