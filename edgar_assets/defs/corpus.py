"""From local files and stored bytes to the corpus tables, and the search index over them."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from edgar_assets.defs.common import BY_SHARD, ON_REQUEST, StoreParam, failures, report, shards
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.corpus import PARSED


class ImportConfig(dg.Config):
    paths: list[str] = []  # noqa: RUF012
    manifest: str | None = None


class ParseConfig(dg.Config):
    everything: bool = Field(False, description="Read every filing again.")
    retry_failed: bool = Field(False, description="Try again whatever failed, in every stage of this launch.")
    offline: bool = Field(False, description="Buy nothing from a model, in any stage of this launch.")


@dg.asset(group_name="sources", tags=ON_REQUEST, kinds={"python"})
def imported_files(store: StoreParam, config: ImportConfig) -> dg.MaterializeResult[None]:
    """One raw object per local file given to `edgar-assets ingest`. With no paths in its config it does nothing."""
    if not config.paths:
        return report(store)
    manifest = Path(config.manifest) if config.manifest else None
    imported = import_files(store, [Path(path) for path in config.paths], manifest)
    return report(store, **{**imported.counts, **failures(imported.failures, imported.notices)})


@dg.asset(
    **BY_SHARD,
    group_name="corpus",
    deps=["raw_filings", imported_files],
    code_version=Parser.code_version(),
    kinds={"python", "parquet"},
)
def parsed_filings(
    context: dg.AssetExecutionContext, store: StoreParam, config: ParseConfig
) -> dg.MaterializeResult[None]:
    """One staged set of rows per new or stale filing of the shard: documents, Items, chunks, facts and holdings."""
    return dg.MaterializeResult(metadata=Parser.run(store, shards(context), **config.model_dump()).metadata)


@dg.asset(group_name="corpus", deps=[parsed_filings], kinds={"duckdb", "parquet"})
def merge(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per filing in `filings`, with its rows in every other corpus table: the shards' batches, committed."""
    return report(store, *tables_of(PARSED), merged=store.merge())


@dg.asset(group_name="semantic", deps=[merge, "embeddings"], kinds={"tantivy", "lancedb"})
def search_index(store: StoreParam) -> dg.MaterializeResult[None]:
    """This machine's keyword and vector index. With no embeddings it holds the text alone."""
    from edgar_assets.pipeline.progress import progress
    from edgar_assets.semantic.index import update_index

    with progress("Indexing for search", None) as advance:
        return dg.MaterializeResult(metadata={"filings": update_index(store, advance)})
