"""Claims, peer groups and series from the datasets on the Kaggle allowlist."""

import dagster as dg

from edgar_assets.defs.common import FETCHES, StoreParam, note_downloads, report
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.enrichment.datasets import MAPPED


@dg.asset(group_name="sources", tags=FETCHES)
def raw_kaggle(store: StoreParam) -> dg.MaterializeResult[None]:
    """The ZIP of each new version of a dataset on the allowlist. Does nothing without one."""
    from edgar_assets.pipeline.enrichment.kaggle import pull_datasets

    tally = pull_datasets(store)
    note_downloads(store, "raw_kaggle", tally.problems)
    return report(store, notice="\n".join(tally.problems), **tally.counts)


@dg.asset(deps=[raw_kaggle], group_name="numbers")
def mapped_datasets(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per stored release, with its claims and observations. The `claims` view ranks them against EDGAR."""
    from edgar_assets.pipeline.enrichment.kaggle import map_datasets

    tally = map_datasets(store)
    return report(store, *tables_of(MAPPED), notice="\n".join(tally.problems), **tally.counts)
