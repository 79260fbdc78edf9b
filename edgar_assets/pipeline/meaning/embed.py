"""The embedding stage: each filing's chunks, cut into passages, with a vector for each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl
import pyarrow as pa

from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.versions import version_of
from edgar_assets.semantic.embedder import Embedder, load_embedder
from edgar_assets.semantic.model import MODEL_STATE, require_model, stored_model
from edgar_assets.semantic.passages import Cutter
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import VectorCache, to_column, to_matrix
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.meaning import EMBEDDED, EMBEDDINGS

CHUNKS_PER_BATCH = 4000

_CHUNKS = "select accession, document_id, chunk_idx, cik, filed_at, text from filing_chunks order by all"
_PASSAGE = {"passage_idx": pl.Int32, "kind": pl.String, "text_start": pl.Int32, "text_end": pl.Int32, "text": pl.String}


@dataclass
class EmbedCounts:
    filings: int = 0
    passages: int = 0
    embedded: int = 0  # went through the model; the rest came from the cache


def embed_filings(store: Store, shards: Shards = ALL_SHARDS) -> EmbedCounts:
    """A dataset never mixes two models. So another model's vectors are held back until every filing has them."""
    embedder, version = load_embedder(store.settings), version_of(EMBEDDED, store.settings)
    held = store.ledger.unmerged_batches(EMBEDDED)
    if abandoned := [batch_id for batch_id, versions in held.items() if versions != {version}]:
        store.discard(abandoned)
    is_another_model = stored_model(store) not in (None, embedder.model)
    pending = store.ledger.pending(EMBEDDED, version, shards)
    counts = _embed(store, embedder, pending, hold=is_another_model) if pending else EmbedCounts()
    if is_another_model and not store.ledger.pending(EMBEDDED, version):
        store.merge(list(store.ledger.unmerged_batches(EMBEDDED)))
        done = store.ledger.units(EMBEDDED, state="done").values()
        store.retire(EMBEDDED, [unit.key for unit in done if unit.version != version])  # their chunks are lost
        _record_model(store, embedder)
    return counts


def _embed(store: Store, embedder: Embedder, pending: Sequence[Unit], *, hold: bool) -> EmbedCounts:
    settings = store.settings
    cutter = Cutter(embedder.tokenizer, min(settings.passage_tokens, embedder.window), settings.passage_overlap)
    if not stored_model(store):
        embedder.embed(["test"])
        _record_model(store, embedder)
    cache, counts = VectorCache(store.home, embedder), EmbedCounts(filings=len(pending))
    sizes = _chunk_counts(store, pending)
    with progress("Embedding chunks", sum(sizes.values())) as advance:
        for units in _batches(pending, sizes):
            # The index keeps each passage with its chunk's labels, so another reading is a change even to equal rows.
            readings = store.ledger.units(PARSED, [unit.key for unit in units])
            units = [replace(unit, output=readings[unit.key].output) for unit in units]
            chunks = store.query(_CHUNKS, accessions=list(readings))
            passages = _cut(chunks, cutter).with_columns(model=pl.lit(embedder.model))
            on_step = _stepper(advance, len(chunks))
            vectors = cache.embed(passages["text"].to_list(), partial(_held, store, units, embedder.model), on_step)
            on_step(1)
            rows = {EMBEDDINGS: passages.to_arrow().append_column("vector", to_column(vectors))}
            if hold and stored_model(store) != embedder.model:  # another run may have changed it meanwhile
                store.write(EMBEDDED, units, rows, hold=True)
            else:
                require_model(stored_model(store), embedder.model)
                store.commit(EMBEDDED, units, rows)
            counts.passages += len(passages)
    counts.embedded = cache.computed
    return counts


def _record_model(store: Store, embedder: Embedder) -> None:
    with store.state.edit(MODEL_STATE) as state:
        state["model"] = embedder.model


def _chunk_counts(store: Store, units: Sequence[Unit]) -> dict[str, int]:
    query = "select accession, coalesce(sum(chunks), 0)::integer from documents group by all"
    return dict(row for some in in_slices(units) for row in store.query(query, accessions=[u.key for u in some]).rows())


def _batches(units: Sequence[Unit], sizes: Mapping[str, int]) -> Iterator[list[Unit]]:
    batch, size = [], 0
    for unit in units:
        batch.append(unit)
        size += max(sizes.get(unit.key, 0), 1)
        if size >= CHUNKS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _cut(chunks: pl.DataFrame, cutter: Cutter) -> pl.DataFrame:
    cuts = [cut for texts in in_slices(chunks["text"].to_list(), 500) for cut in cutter.cut(texts)]
    rows = [(at, *passage) for cut in cuts for at, passage in enumerate(cut)]
    parents = pl.Series([row for row, cut in enumerate(cuts) for _ in cut], dtype=pl.UInt32)
    return chunks.drop("text")[parents].hstack(pl.DataFrame(rows, schema=_PASSAGE, orient="row"))


def _held(store: Store, units: Sequence[Unit], model: str, texts: list[str]) -> dict[str, Vectors]:
    """Vectors of the same companies' other filings, which a new node or a restored folder has not cached."""
    companies = sorted({unit.company for unit in units if unit.company})
    query = "select distinct on (text) text, vector from embeddings semi join wanted using (text) where model = ?"
    with store.reading(query, companies=companies) as db:
        db.register("wanted", pa.table({"text": texts}))
        rows = db.sql(query, params=[model]).to_arrow_table()
    return dict(zip(rows["text"].to_pylist(), to_matrix(rows["vector"]), strict=True))


def _stepper(advance: Callable[[int], None], total: int) -> Callable[[float], None]:
    """Turns shares of `total` into the steps that a progress bar takes."""
    shown = 0

    def step(share: float) -> None:
        nonlocal shown
        advance(round(share * total) - shown)
        shown = round(share * total)

    return step
