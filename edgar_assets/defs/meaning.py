"""Passage vectors, theme scores, year-on-year changes and the search index."""

import dagster as dg

from edgar_assets.defs.common import BY_SHARD, EMBEDDINGS, StoreParam, report, shards
from edgar_assets.store.tables import meaning

GROUP = "meaning"


@dg.asset(deps=["merge"], group_name=GROUP, tags=EMBEDDINGS, pool="embedding", **BY_SHARD)
def embeddings(context: dg.AssetExecutionContext, store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per passage, with its vector. Text that was embedded before comes from the cache."""
    from edgar_assets.pipeline.meaning.embed import embed_filings

    counts = embed_filings(store, shards(context))
    cached = counts.passages - counts.embedded
    return report(store, meaning.EMBEDDINGS, filings=counts.filings, embedded=counts.embedded, from_cache=cached)


@dg.asset(deps=[embeddings], group_name=GROUP, tags=EMBEDDINGS, **BY_SHARD)
def chunk_scores(context: dg.AssetExecutionContext, store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per theme and chunk: how close the chunk comes to the theme's anchor."""
    from edgar_assets.pipeline.meaning.factors import score_chunks

    return report(store, meaning.CHUNK_SCORES, filings=score_chunks(store, shards(context)))


@dg.asset(deps=[chunk_scores], group_name=GROUP, tags=EMBEDDINGS)
def factor_panel(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per company, period and theme: its exposure, standardised against what was known then."""
    from edgar_assets.pipeline.meaning.factors import measure_exposures

    return report(store, meaning.FACTOR_PANEL, meaning.FILING_EXPOSURES, filings=measure_exposures(store))


@dg.asset(deps=["merge"], group_name=GROUP, **BY_SHARD)
def item_changes(context: dg.AssetExecutionContext, store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per Item of a periodic report: how much it changed in a year, and which paragraphs."""
    from edgar_assets.pipeline.meaning.item_changes import compare_items

    return report(store, meaning.ITEM_CHANGES, meaning.PARAGRAPH_CHANGES, items=compare_items(store, shards(context)))


@dg.asset(deps=["merge", embeddings], group_name=GROUP, kinds={"tantivy", "lancedb"})
def search_index(store: StoreParam) -> dg.MaterializeResult[None]:
    """This machine's keyword and vector index. With no embeddings it holds the text alone."""
    from edgar_assets.pipeline.progress import progress
    from edgar_assets.semantic.index import update_index

    with progress("Indexing for search", None) as advance:
        return dg.MaterializeResult(metadata={"filings": update_index(store, advance)})
