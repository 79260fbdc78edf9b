"""Publishing the dataset, and keeping its files few."""

import dagster as dg

from edgar_assets.defs.common import StoreParam
from edgar_assets.store.upkeep import clean_up, compact


@dg.asset(group_name="exports", kinds={"duckdb"})
def edgar_duckdb(store: StoreParam) -> dg.MaterializeResult[None]:
    """One view per table, described and read-only. Small batches are joined first, and expired files deleted."""
    counts = {"batches_compacted": compact(store), "files_deleted": clean_up(store)}
    return dg.MaterializeResult(metadata={**counts, "path": dg.MetadataValue.path(store.home / "edgar.duckdb")})


@dg.op
def tidy_store(store: StoreParam) -> None:
    from edgar_assets.semantic.index import optimize_index

    compact(store)
    clean_up(store)
    optimize_index(store)


@dg.job(description="Compacts batches, deletes expired files and optimises this machine's search index.")
def upkeep() -> None:
    tidy_store()


hourly_upkeep = dg.ScheduleDefinition(
    name="hourly_upkeep", job=upkeep, cron_schedule="17 * * * *", default_status=dg.DefaultScheduleStatus.RUNNING
)
