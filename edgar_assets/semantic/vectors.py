"""Vectors as Arrow columns, and the cache that saves computing one twice."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from edgar_assets.errors import StoreError
from edgar_assets.semantic.embedder import Embedder
from edgar_assets.semantic.runtimes import Vectors

CACHE_FILE = "cache/vectors.sqlite"
TEXTS_PER_STEP = 256


def to_matrix(column: pa.Array | pa.ChunkedArray) -> Vectors:
    flat = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return np.asarray(flat.flatten(), np.float32).reshape(len(column), -1 if len(column) else 0)


def to_column(vectors: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(vectors.ravel(), max(vectors.shape[1], 1))


@dataclass
class VectorCache:
    """Vectors by the hash of model and text. It stands apart from the tables, so it outlives a filing's rows."""

    home: Path
    embedder: Embedder
    computed: int = 0  # how many texts have gone through the model

    def embed(
        self,
        texts: Sequence[str],
        elsewhere: Callable[[list[str]], Mapping[str, Vectors]] = lambda _: {},
        on_step: Callable[[float], None] = lambda _: None,
    ) -> Vectors:
        """`elsewhere` is asked for what the cache lacks. `on_step` is told the share of the work done so far."""
        found = self._read(list(dict.fromkeys(texts)))
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            recovered = elsewhere(missing)
            self._write(recovered)
            found |= recovered
        missing = sorted((text for text in missing if text not in found), key=len)
        for start in range(0, len(missing), TEXTS_PER_STEP):
            some = missing[start : start + TEXTS_PER_STEP]
            fresh = dict(zip(some, self.embedder.embed(some), strict=True))
            self._write(fresh)
            found |= fresh
            self.computed += len(some)
            on_step((start + len(some)) / len(missing))
        return np.array([found[text] for text in texts], np.float32) if texts else self.embedder.embed([])

    def _read(self, texts: Sequence[str]) -> dict[str, Vectors]:
        with self._open() as db:
            rows = ((text, db.execute("select vector from vectors where key = ?", [self._key(text)])) for text in texts)
            return {text: np.frombuffer(blob, "<f2") for text, cursor in rows for (blob,) in cursor}

    def _write(self, vectors: Mapping[str, Vectors]) -> None:
        rows = [(self._key(text), vector.astype("<f2").tobytes()) for text, vector in vectors.items()]
        with self._open() as db:
            db.executemany("insert or ignore into vectors values (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.embedder.model}\0{text}".encode()).digest()[:16]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        path = self.home / CACHE_FILE
        path.parent.mkdir(exist_ok=True)
        try:
            with closing(sqlite3.connect(path, timeout=120)) as db, db:
                db.execute("create table if not exists vectors (key blob primary key, vector blob not null)")
                yield db
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use the vector cache {path}: {error}. It is safe to delete.") from None
