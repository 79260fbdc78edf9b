"""The index's two LanceDB tables: chunks, searched by keyword, and passages, searched by vector."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import timedelta
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from lancedb.index import FTS, BTree, IvfRq, LabelList

from edgar_assets.semantic.filters import LABELLED_CHUNKS
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.query import Query, Span
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import to_column, to_matrix
from edgar_assets.store import Store
from edgar_assets.store.schema import Stage
from edgar_assets.store.snapshot import literal
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.meaning import EMBEDDED

FEWEST_TO_CLUSTER = 10_000  # below this, reading every vector is as quick, and exact
VECTORS_PER_CLUSTER = 4096
TEXT_INDEX_MEMORY_MB = 1024
KEEP_OLD_VERSIONS = timedelta(minutes=10)  # for searches that are under way

HIT_COLUMNS = [field.name for field in fields(Hit) if field.name not in ("score", "snippet", "highlights", "repeats")]


class LanceTable:
    name: ClassVar[str]
    stage: ClassVar[Stage]  # whose units it follows

    def __init__(self, table: Any) -> None:
        self.table = table

    @classmethod
    def create(cls, db: Any, name: str, schema: pa.Schema) -> Self:
        return cls(db.create_table(name, schema=schema, mode="overwrite"))

    @classmethod
    def read(cls, store: Store, accessions: Sequence[str], model: str | None) -> pa.Table:
        """The rows for these filings."""
        raise NotImplementedError

    def indexes(self) -> dict[str, Any]:
        """How each column should be indexed, at the table's present size."""
        return {"accession": BTree(), "labels": LabelList(), "filed_us": BTree()}

    def add(self, rows: pa.Table) -> None:
        self.table.add(rows)

    def remove(self, accessions: Sequence[str]) -> None:
        if self.table.count_rows(condition := _among("accession", accessions)):
            self.table.delete(condition)

    def finish_loading(self) -> None:
        """Index a new table. No one reads it yet, so the small files that loading made can go at once."""
        self.table.optimize(cleanup_older_than=timedelta(milliseconds=1))
        self._build_indexes()

    def unindexed(self) -> int:
        return int(self.table.index_stats("accession_idx").num_unindexed_rows)

    def optimize(self) -> None:
        """Clusters fit the rows that they were made from, so a table that has doubled is indexed afresh."""
        has_doubled = 2 * self.unindexed() > self.table.count_rows()
        try:
            if has_doubled or self.indexes().keys() - {index.columns[0] for index in self.table.list_indices()}:
                self._build_indexes()
            self.table.optimize(cleanup_older_than=KEEP_OLD_VERSIONS)
        except RuntimeError as error:
            if "Retryable commit conflict" not in str(error):  # a correction came first; the next turn will do
                raise

    def _build_indexes(self) -> None:
        for column, config in self.indexes().items():
            self.table.create_index(column, config=config, replace=True)


class Chunks(LanceTable):
    name, stage = "chunks", PARSED

    @classmethod
    def read(cls, store: Store, accessions: Sequence[str], model: str | None) -> pa.Table:
        query = f"""
            select id, labels, epoch_us(filed_at) as filed_us, {", ".join(HIT_COLUMNS)}
            from ({LABELLED_CHUNKS}) order by document_id, chunk_idx
        """
        with store.reading(query, accessions=accessions) as db:
            return db.sql(query).to_arrow_table()

    def indexes(self) -> dict[str, Any]:
        words = FTS(with_position=True, remove_stop_words=False, memory_limit=TEXT_INDEX_MEMORY_MB)
        return {"id": BTree(), "text": words} | super().indexes()

    def matching(self, query: Query, condition: str | None, depth: int) -> dict[str, float]:
        """The ids of the best chunks by BM25, with their scores."""
        if (terms := query.for_index()) is None:
            return {}
        rows = _run(self.table.search(terms).select(["id", "_score"]).limit(depth), condition)
        return dict(zip(rows["id"].to_pylist(), rows["_score"].to_pylist(), strict=True))

    def fetch(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        rows = _run(self.table.search().select(["id", *HIT_COLUMNS]).limit(None), _among("id", ids))
        return {row.pop("id"): row for row in rows.to_pylist()}


class Passages(LanceTable):
    name, stage = "passages", EMBEDDED

    @classmethod
    def read(cls, store: Store, accessions: Sequence[str], model: str | None) -> pa.Table:
        query = f"""
            select e.accession, id, labels, epoch_us(e.filed_at) as filed_us, text_start, text_end, vector
            from embeddings e join ({LABELLED_CHUNKS}) using (document_id, chunk_idx)
            where model = ?
        """
        with store.reading(query, accessions=accessions) as db:
            rows = db.sql(query, params=[model]).to_arrow_table()
        vectors = to_column(to_matrix(rows["vector"]).astype(np.float16))
        return rows.drop_columns("vector").append_column("vector", vectors)

    def indexes(self) -> dict[str, Any]:
        clusters = IvfRq("l2", target_partition_size=VECTORS_PER_CLUSTER, max_iterations=10, sample_rate=64)
        return ({"vector": clusters} if self.table.count_rows() >= FEWEST_TO_CLUSTER else {}) | super().indexes()

    def nearest(
        self, vector: Vectors, condition: str | None, depth: int, *, exact: bool = False
    ) -> list[tuple[str, float, Span]]:
        """The closest passages: each one's chunk, its cosine, and its place in the chunk."""
        search = self.table.search(vector).select(["id", "text_start", "text_end", "_distance"]).limit(depth)
        rows, chosen = self.table.count_rows(), self.table.count_rows(condition)
        if exact or chosen <= FEWEST_TO_CLUSTER:
            search = search.bypass_vector_index()
        else:
            # The fewer rows a filter keeps, the further off its nearest ones lie, and the more clusters must be read.
            probes = 2.5 * (rows / VECTORS_PER_CLUSTER) ** (1 / 2) * (rows / chosen) ** (1 / 4)
            search = search.minimum_nprobes(round(probes)).search_effort(0).refine_factor(1)
        found = _run(search, condition).to_pylist()
        # Between vectors of length 1, the squared distance is 2 - 2 cos.
        return [(row["id"], 1 - row["_distance"] / 2, (row["text_start"], row["text_end"])) for row in found]


def _run(search: Any, condition: str | None) -> pa.Table:
    return (search.where(condition, prefilter=True) if condition else search).to_arrow()


def _among(column: str, values: Sequence[str]) -> str:
    return f"{column} in ({', '.join(map(literal, values))})"
