"""From stored bytes to the corpus tables."""

from pathlib import Path

import dagster as dg

from edgar_assets.defs.common import BY_SHARD, ON_REQUEST, StoreParam, failures, report, shards
from edgar_assets.pipeline.corpus.parse import parse_filings
from edgar_assets.pipeline.importing.ingest import import_files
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
    metadata = {**imported.counts, **failures(imported.failures)}
    if imported.unlisted:
        note = f"The manifest has no row for {len(imported.unlisted):,} document(s), such as {imported.unlisted[0]}."
        metadata["notice"] = f"{metadata.get('notice', '')}\n{note}".strip()
    return report(store, **metadata)


@dg.asset(**BY_SHARD, group_name="corpus", deps=["raw_filings", imported_files], kinds={"python", "parquet"})
def parsed_filings(
    context: dg.AssetExecutionContext, store: StoreParam, config: ParseConfig
) -> dg.MaterializeResult[None]:
    """One staged set of rows per new or stale filing of the shard: documents, Items, chunks, facts and holdings."""
    parsed = parse_filings(store, shards(context), **config.model_dump())
    return dg.MaterializeResult(metadata={**parsed.counts, **failures(parsed.failures)})


@dg.asset(group_name="corpus", deps=[parsed_filings], kinds={"duckdb", "parquet"})
def merge(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per filing in `filings`, with its rows in every other corpus table: the shards' batches, committed."""
    return report(store, PARSED, merged=store.merge())
