"""Claims, peer groups and series from the datasets on the Kaggle allowlist."""

import dagster as dg

from edgar_assets.defs.common import Results, StoreParam, downloads, fetching, report
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.enrichment.datasets import MAPPED


@dg.asset(**fetching("raw_kaggle"))
def raw_kaggle(store: StoreParam) -> Results:
    """The ZIP of each new version of a dataset on the allowlist. Does nothing without one."""
    from edgar_assets.pipeline.enrichment.kaggle import pull_datasets

    tally = pull_datasets(store)
    yield report(store, notice="\n".join(tally.problems), **tally.counts)
    yield downloads(tally.problems)


@dg.asset(deps=[raw_kaggle], group_name="numbers")
def mapped_datasets(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per stored release, with its claims and observations. The `claims` view ranks them against EDGAR."""
    from edgar_assets.pipeline.enrichment.kaggle import map_datasets

    tally = map_datasets(store)
    return report(store, *tables_of(MAPPED), notice="\n".join(tally.problems), **tally.counts)
