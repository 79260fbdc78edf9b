"""The LanceDB table that finds passages by their vectors."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from dateutil.relativedelta import relativedelta
from lancedb.index import BTree, IvfRq, LabelList

from edgar_assets.clock import now
from edgar_assets.semantic.filters import Condition, eastern_day, midnight_micros, to_micros
from edgar_assets.semantic.labels import LABELLED_CHUNKS
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.stale_passages import ScoredPassage
from edgar_assets.semantic.vectors import to_column, to_matrix
from edgar_assets.store import Store
from edgar_assets.store.snapshot import literal

MIN_VECTORS_TO_CLUSTER = 10_000  # below this, reading every vector is as quick, and exact
VECTORS_PER_CLUSTER = 4096
KEEP_OLD_VERSIONS = timedelta(minutes=10)  # for searches that are under way
FIRST_DAY = date(1993, 1, 1)  # of EDGAR
FOREVER = 2**62  # in microseconds

_PASSAGES = f"""
    select e.accession, id, labels, filed_us, text_start, text_end, vector
    from embeddings e join ({LABELLED_CHUNKS}) using (document_id, chunk_idx)
    where model = ?
"""


class VectorIndex:
    def __init__(self, folder: Path, model: str | None) -> None:
        self._db, self._name, self._model = _connect(folder.parent), folder.name, model

    def __len__(self) -> int:
        return int(self.table.count_rows()) if self._exists() else 0

    @cached_property
    def table(self) -> Any:
        return self._db.open_table(self._name)

    def update(self, store: Store, batches: Iterable[Sequence[str]]) -> None:
        """Replace these filings' passages."""
        is_new = not self._exists()
        for accessions in batches:
            rows, theirs = self._read(store, accessions), f"accession in ({', '.join(map(literal, accessions))})"
            if not is_new and self.table.count_rows(theirs):
                self.table.delete(theirs)
            if len(rows):
                if not self._exists():
                    self.table = self._db.create_table(self._name, schema=rows.schema)
                self.table.add(rows)
        if is_new and self._exists():  # no one reads it yet, so the small files that loading made can go at once
            self.table.optimize(cleanup_older_than=timedelta(milliseconds=1))
            self._build_indexes()

    def unindexed(self) -> int:
        return int(self.table.index_stats("accession_idx").num_unindexed_rows)

    def optimize(self) -> None:
        """Clusters fit the rows that they were made from, so a table that has doubled is indexed afresh."""
        indexed = {index.columns[0] for index in self.table.list_indices()}
        try:
            if 2 * self.unindexed() > len(self) or self._indexes().keys() - indexed:
                self._build_indexes()
            self.table.optimize(cleanup_older_than=KEEP_OLD_VERSIONS)
        except RuntimeError as error:
            if "Retryable commit conflict" not in str(error):  # a correction came first; the next optimize will do it
                raise

    def nearest(self, vector: Vectors, condition: Condition, depth: int, *, exact: bool = False) -> list[ScoredPassage]:
        search = self.table.search(vector).select(["id", "text_start", "text_end", "_distance"]).limit(depth)
        if where := _sql(condition):
            search = search.where(where, prefilter=True)
        rows, chosen = self.table.count_rows(), self.table.count_rows(where)
        if exact or chosen <= MIN_VECTORS_TO_CLUSTER:
            search = search.bypass_vector_index()
        else:
            # The fewer rows a filter keeps, the further off its nearest ones lie, and the more clusters must be read.
            probes = 2.5 * (rows / VECTORS_PER_CLUSTER) ** (1 / 2) * (rows / chosen) ** (1 / 4)
            search = search.minimum_nprobes(round(probes)).search_effort(0).refine_factor(1)
        # Between vectors of length 1, the squared distance is 2 - 2 cos.
        return [
            (row["id"], 1 - row["_distance"] / 2, (row["text_start"], row["text_end"]))
            for row in search.to_arrow().to_pylist()
        ]

    def _exists(self) -> bool:
        return "table" in vars(self) or self._name in self._db.list_tables().tables

    def _read(self, store: Store, accessions: Sequence[str]) -> pa.Table:
        with store.reading(_PASSAGES, accessions=accessions) as db:
            rows = db.sql(_PASSAGES, params=[self._model]).to_arrow_table()
        vectors = to_column(to_matrix(rows["vector"]).astype(np.float16))
        return rows.drop_columns("vector").append_column("vector", vectors)

    def _indexes(self) -> dict[str, Any]:
        """How each column should be indexed, at the table's present size."""
        scalars = {"accession": BTree(), "labels": LabelList(), "filed_us": BTree()}
        clusters = IvfRq("l2", target_partition_size=VECTORS_PER_CLUSTER, max_iterations=10, sample_rate=64)
        return {"vector": clusters, **scalars} if len(self) >= MIN_VECTORS_TO_CLUSTER else scalars

    def _build_indexes(self) -> None:
        for column, config in self._indexes().items():
            self.table.create_index(column, config=config, replace=True)


@lru_cache(maxsize=16)
def _connect(folder: Path) -> Any:
    """A connection holds the cache of what its searches have read."""
    return lancedb.connect(folder)


def _sql(condition: Condition) -> str | None:
    terms = [_has_any(choices) for choices in condition.labels]
    if condition.has_dates:
        terms.append(_filed_between(condition.earliest, condition.latest))
    return " and ".join(terms) or None


def _has_any(labels: Iterable[str]) -> str:
    return f"array_has_any(labels, [{', '.join(map(literal, labels))}])"


def _filed_between(earliest: int | None, latest: int | None) -> str:
    """Whole days are found by label, which is many times faster than a range of times. The rest is by time."""
    low, high = -FOREVER if earliest is None else earliest, FOREVER if latest is None else latest
    start = max(eastern_day(max(low, 0)), FIRST_DAY)  # a range always starts at midnight
    stop = eastern_day(min(max(high, 0), to_micros(now())) + 1)  # the first day that is not wholly included
    if start >= stop:
        return f"(filed_us between {low} and {high})"
    terms = [_has_any(f"filed:{label}" for label in _calendar_labels(start, stop))]
    edges = [(low, midnight_micros(start) - 1), (midnight_micros(stop), high)]
    terms += [f"filed_us between {left} and {right}" for left, right in edges if left <= right]
    return f"({' or '.join(terms)})"


def _calendar_labels(day: date, stop: date) -> Iterator[str]:
    """The fewest years, months and days that make up the time from one day until another."""
    while day < stop:
        year, month = day + relativedelta(years=1), day + relativedelta(months=1)
        if (day.month, day.day) == (1, 1) and year <= stop:
            label, day = f"{day:%Y}", year
        elif day.day == 1 and month <= stop:
            label, day = f"{day:%Y-%m}", month
        else:
            label, day = day.isoformat(), day + timedelta(days=1)
        yield label
