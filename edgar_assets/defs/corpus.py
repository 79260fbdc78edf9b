"""From stored bytes to the corpus tables."""

from pathlib import Path

import dagster as dg

from edgar_assets.defs.common import BY_SHARD, ON_REQUEST, StoreParam, failures, report, shards
from edgar_assets.pipeline.corpus.parse import WITHOUT_BYTES, parse_filings
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.corpus import PARSED


class ImportConfig(dg.Config):
    paths: list[str] = []  # noqa: RUF012
    manifest: str | None = None


class ParseConfig(dg.Config):
    retry_failed: bool = False
    everything: bool = False


@dg.asset(group_name="sources", tags=ON_REQUEST, kinds={"python"})
def imported_files(store: StoreParam, config: ImportConfig) -> dg.MaterializeResult[None]:
    """One raw object per local file given to `edgar-assets ingest`. With no paths in its config it does nothing."""
    if not config.paths:
        return report(store)
    manifest = Path(config.manifest) if config.manifest else None
    imported = import_files(store, [Path(path) for path in config.paths], manifest)
    unlisted = imported.unlisted
    notes = [f"The manifest has no row for {len(unlisted):,} document(s), such as {each}." for each in unlisted[:1]]
    return report(store, **{**imported.counts, **failures(imported.failures, notes)})


@dg.asset(**BY_SHARD, group_name="corpus", deps=["raw_filings", imported_files], kinds={"python", "parquet"})
def parsed_filings(
    context: dg.AssetExecutionContext, store: StoreParam, config: ParseConfig
) -> dg.MaterializeResult[None]:
    """One staged set of rows per new or stale filing of the shard: documents, Items, chunks, facts and holdings."""
    parsed = parse_filings(store, shards(context), **config.model_dump())
    note = "The filings without raw bytes keep their rows. `status --repair`, then `run` or `ingest`, gets them again."
    notes = [note] if parsed.counts[WITHOUT_BYTES] else []
    return dg.MaterializeResult(metadata={**parsed.counts, **failures(parsed.failures, notes)})


@dg.asset(group_name="corpus", deps=[parsed_filings], kinds={"duckdb", "parquet"})
def merge(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per filing in `filings`, with its rows in every other corpus table: the shards' batches, committed."""
    return report(store, *tables_of(PARSED), merged=store.merge())
