"""The embedding stage: each filing's chunks, cut into passages, with a vector for each."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import polars as pl
import pyarrow as pa

from edgar_assets.errors import RunError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.semantic.embedder import Embedder, load_embedder
from edgar_assets.semantic.model import MODEL_STATE, require_model, stored_model
from edgar_assets.semantic.passages import PassageSplitter
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import VectorCache, to_column, to_matrix
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.semantic import EMBEDDED, EMBEDDINGS

_CHUNKS = "select accession, document_id, chunk_idx, cik, filed_at, text from filing_chunks order by all"
_PASSAGE = {"passage_idx": pl.Int32, "kind": pl.String, "text_start": pl.Int32, "text_end": pl.Int32, "text": pl.String}


class EmbeddingBuilder(Builder):
    """One row per passage, with its vector. Text that was embedded before comes from the cache.

    A dataset never mixes two models, so another model's vectors are held back until every filing has them.
    """

    stage = EMBEDDED
    version = 1
    batch_size = 4000  # chunks
    activity = "Embedding chunks"
    skipped_with = "embeddings"
    pool = "embedding"

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        settings = store.settings
        passages = digest_of(cls.version, settings.passage_tokens, settings.passage_overlap)
        return [f"{passages} {load_embedder(settings).model}"]

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self.settings)

    @cached_property
    def cache(self) -> VectorCache:
        return VectorCache(self.store.home, self.embedder)

    @cached_property
    def splitter(self) -> PassageSplitter:
        tokens = min(self.settings.passage_tokens, self.embedder.window)
        return PassageSplitter(self.embedder.tokenizer, tokens, self.settings.passage_overlap)

    def pending(self) -> list[Unit]:
        current, held = set(self.versions(self.store)), self.store.ledger.unmerged_batches(EMBEDDED)
        if abandoned := [batch_id for batch_id, versions in held.items() if versions != current]:
            self.store.discard(abandoned)
        self._changes_model = stored_model(self.store) not in (None, self.embedder.model)
        if (pending := super().pending()) and not stored_model(self.store):
            self.embedder.embed(["test"])  # a model that does not work must not be recorded
            self._record_model()
        return pending

    def weights(self, units: Sequence[Unit]) -> Mapping[str, int]:
        query = "select accession, greatest(sum(chunks), 1)::integer from documents group by all"
        slices = in_slices([unit.key for unit in units])
        return dict(row for keys in slices for row in self.store.query(query, accessions=keys).rows())

    def build(self, batch: Batch) -> Rows:
        # The index keeps each passage with its chunk's labels, so another reading is a change even to equal rows.
        for key, reading in self.store.ledger.units(PARSED, batch.keys).items():
            batch.update(key, output=reading.output)
        chunks, model, computed = batch.query(_CHUNKS), self.embedder.model, self.cache.computed
        passages = _cut(chunks, self.splitter).with_columns(model=pl.lit(model))
        vectors = self.cache.embed(
            passages["text"].to_list(),
            partial(_stored_vectors, self.store, list(batch.units.values()), model),
            lambda share: self.show_progress(self.finished + share * len(chunks)),
        )
        embedded = self.cache.computed - computed
        batch.counts.update(embedded=embedded, from_cache=len(passages) - embedded)
        return {EMBEDDINGS: passages.to_arrow().append_column("vector", to_column(vectors))}

    def commit(self, units: Sequence[Unit], rows: Rows) -> None:
        stored = stored_model(self.store)  # another run may have changed it meanwhile
        if self._changes_model and stored != self.embedder.model:
            if failed := [unit for unit in units if unit.state == "failed"]:
                raise RunError(
                    f"The old vectors stay, since the new model failed on {failed[0].key}. {failed[0].reason}"
                )
            self.store.write(EMBEDDED, units, rows, hold=True)
        else:
            require_model(stored, self.embedder.model)
            super().commit(units, rows)

    def finish(self) -> None:
        store, versions = self.store, self.versions(self.store)
        if self._changes_model and not store.ledger.pending(EMBEDDED, versions):
            store.merge(list(store.ledger.unmerged_batches(EMBEDDED)))
            done = store.ledger.units(EMBEDDED, state="done").values()
            store.retire(EMBEDDED, [unit.key for unit in done if unit.version not in versions])  # their chunks are lost
            self._record_model()

    def _record_model(self) -> None:
        with self.store.state.edit(MODEL_STATE) as state:
            state["model"] = self.embedder.model


def _cut(chunks: pl.DataFrame, splitter: PassageSplitter) -> pl.DataFrame:
    cuts = [cut for texts in in_slices(chunks["text"].to_list(), 500) for cut in splitter.cut(texts)]
    rows = [(at, *passage) for cut in cuts for at, passage in enumerate(cut)]
    parents = pl.Series([row for row, cut in enumerate(cuts) for _ in cut], dtype=pl.UInt32)
    return chunks.drop("text")[parents].hstack(pl.DataFrame(rows, schema=_PASSAGE, orient="row"))


def _stored_vectors(store: Store, units: Sequence[Unit], model: str, texts: list[str]) -> dict[str, Vectors]:
    """Vectors of the same companies' other filings, which a new node or a restored folder has not cached."""
    companies = sorted({unit.company for unit in units if unit.company})
    query = "select distinct on (text) text, vector from embeddings semi join wanted using (text) where model = ?"
    with store.reading(query, companies=companies) as db:
        db.register("wanted", pa.table({"text": texts}))
        rows = db.sql(query, params=[model]).to_arrow_table()
    return dict(zip(rows["text"].to_pylist(), to_matrix(rows["vector"]), strict=True))
