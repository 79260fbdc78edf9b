"""Generates a large embedded dataset from the passages of a real one.

A quarter of its passages are copies, as boilerplate is. Each of the rest splices two real passages that are near in
meaning, and blends their vectors with noise.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bench import open_store
from benchmarks.generated import commit_rows, filing_units
from edgar_assets.semantic.model import MODEL_STATE, stored_model
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import to_column, to_matrix
from edgar_assets.store import Store
from edgar_assets.store.tables.corpus import DOCUMENTS, FILING_CHUNKS, FILINGS
from edgar_assets.store.tables.semantic import EMBEDDINGS

PASSAGES_PER_CHUNK = 2  # as in real 10-Ks
NEIGHBOURS = 50
START = datetime(2015, 1, 1, tzinfo=UTC)
# Ten years of one company, 4,000 chunks in all: the form, how many are filed, and the chunks in each.
HISTORY = [("10-K", 10, 200), ("10-Q", 30, 50), ("8-K", 50, 10)]
ITEMS = {"10-K": ["1", "1A", "7", "8", "8"], "10-Q": ["1", "1", "2", "2", "1A"], "8-K": ["2.02", None]}


def generate(home: Path, real_home: Path, companies: int) -> None:
    with open_store(real_home) as real:
        inventor, model = Inventor(real), stored_model(real)
    with open_store(home) as store:
        with store.state.edit(MODEL_STATE) as state:
            state["model"] = model
        for cik in range(1, companies + 1):
            chunks = inventor.chunks(cik)
            passages = inventor.passages(chunks).with_columns(model=pl.lit(model))
            texts = passages.group_by("document_id", "chunk_idx", maintain_order=True).agg(
                pl.col("text").str.join("\n\n")
            )
            commit_chunks(store, chunks.with_columns(texts["text"]))
            commit_rows(store, filing_units(store, chunks), {EMBEDDINGS: passages.drop("text")})


def commit_chunks(store: Store, chunks: pl.DataFrame) -> None:
    rows = {FILINGS: chunks.unique("accession"), DOCUMENTS: chunks.unique("document_id"), FILING_CHUNKS: chunks}
    commit_rows(store, filing_units(store, chunks), rows)


class Inventor:
    def __init__(self, real: Store) -> None:
        rows = real.query("select distinct on (text) text, vector from embeddings order by text")
        self._texts, self._vectors = rows["text"].to_list(), to_matrix(rows["vector"].to_arrow())
        self._random = np.random.default_rng(0)
        parts = np.array_split(self._vectors, len(self._texts) // 1000 + 1)
        near = min(NEIGHBOURS, len(self._texts) - 1)
        self._near = np.vstack([np.argpartition(-part @ self._vectors.T, near)[:, :near] for part in parts])

    def chunks(self, cik: int) -> pl.DataFrame:
        """One company's, with no text yet."""
        chunks = []
        for serial, (form, size) in enumerate((form, size) for form, count, size in HISTORY for _ in range(count)):
            accession = f"{cik:010}-00-{serial:06}"
            filed_at = START + timedelta(seconds=int(self._random.integers(3652 * 86400)))
            filing = {"accession": accession, "cik": cik, "company_id": str(cik), "form": form, "filed_at": filed_at}
            for at in range(size):
                item = ITEMS[form][at * len(ITEMS[form]) // size]
                document = {"document_id": f"{accession}|{int(not item)}", "type": form if item else "EX-99.1"}
                chunks.append(filing | document | {"chunk_idx": at, "item": item})
        return pl.DataFrame(chunks)

    def passages(self, chunks: pl.DataFrame) -> pl.DataFrame:
        texts, vectors = self._blend(PASSAGES_PER_CHUNK * len(chunks))
        length = pl.col("text").str.len_chars()
        return (
            chunks[np.arange(len(texts)) // PASSAGES_PER_CHUNK]
            .with_columns(text=pl.Series(texts), vector=pl.Series(to_column(vectors)))
            .with_columns(text_end=(length + 2).cum_sum().over("document_id", "chunk_idx") - 2)
            .with_columns(text_start=pl.col("text_end") - length)
        )

    def _blend(self, count: int) -> tuple[list[str], Vectors]:
        real, chance = self._vectors, self._random
        first, third, fourth = chance.integers(len(real), size=(3, count))
        second = self._near[first, chance.integers(self._near.shape[1], size=count)]
        is_new = chance.random(count) > 0.25
        shares = np.where(is_new, chance.uniform(0.2, 0.8, count), 1).astype(np.float32)
        vectors = shares[:, None] * real[first] + (1 - shares[:, None]) * real[second]
        vectors += 0.25 * is_new[:, None] * (real[third] - real[fourth])  # noise, shaped like real data
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        texts = [_splice(self._texts[a], self._texts[b], cut) for a, b, cut in zip(first, second, shares, strict=True)]
        return texts, vectors.astype(np.float16).astype(np.float32)


def _splice(first: str, second: str, share: float) -> str:
    if share == 1:
        return first
    return first[: first.find(" ", int(len(first) * share))] + second[second.find(" ", int(len(second) * share)) :]
