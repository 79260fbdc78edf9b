"""The dataset as one request or one site build sees it. An answer is remembered until the files behind it change."""

import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar, cast

import polars as pl
from cachetools import LRUCache, cached

from edgar_assets.store import Store
from edgar_assets.store.ledger import digest_of
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by
from edgar_assets.undated import count_undated
from edgar_assets.web.formats import minute

MEMORY_BYTES = 512 * 1024**2
_LEAST_BYTES = 8 * 1024  # what even an empty answer is counted as, so that their number is bounded too

T = TypeVar("T")
Keys = Sequence[str] | None


class Memory:
    """Recent answers. Threads that ask the same new question wait for one of them to answer it."""

    def __init__(self) -> None:
        self._answers: LRUCache[Any, Any] = LRUCache(MEMORY_BYTES, _size)
        self._turn = threading.Condition()

        @cached(self._answers, key=lambda key, build: key, condition=self._turn)
        def recall(key: Hashable, build: Callable[[], Any]) -> Any:
            return build()

        self.recall = recall

    def forget(self, key: Hashable) -> None:
        with self._turn:
            self._answers.pop(key, None)


def _size(answer: Any) -> float:
    return _LEAST_BYTES + (answer.estimated_size() if hasattr(answer, "estimated_size") else sys.getsizeof(answer))


def _last_commit(store: Store) -> tuple[str, int]:
    """A restore can keep the number, but it renews the id."""
    return store.id, store.ledger.seq()


@dataclass(frozen=True)
class Dataset:
    store: Store
    memory: Memory
    as_of: datetime | None = None

    @cached_property
    def commit(self) -> tuple[str, int]:
        return _last_commit(self.store)

    def remember(
        self, question: Hashable, reads: str, build: Callable[[], T], companies: Keys = None, accessions: Keys = None
    ) -> T:
        """`reads` names each relation that `build` queries. A large answer is bytes or has an `estimated_size`."""
        scope = tuple(None if keys is None else tuple(keys) for keys in (companies, accessions))
        state = self.memory.recall((self.commit, reads, scope), lambda: self._state(reads, companies, accessions))
        key, is_in_doubt = (question, self.as_of, scope, state), False

        def answer() -> T:
            nonlocal is_in_doubt
            result = build()
            is_in_doubt = _last_commit(self.store) != self.commit and self._state(reads, companies, accessions) != state
            return result

        result = self.memory.recall(key, answer)
        if is_in_doubt:  # a commit came while it was being read, so it may not be of the state in its key
            self.memory.forget(key)
        return cast(T, result)

    def query(self, sql: str, *parameters: Hashable, companies: Keys = None, accessions: Keys = None) -> pl.DataFrame:
        def read() -> pl.DataFrame:
            frame = self.store.query(sql, parameters, as_of=self.as_of, companies=companies, accessions=accessions)
            # JSON has one kind of number, and a double keeps every digit of an amount below nine quadrillion.
            exact = [name for name, kind in frame.schema.items() if kind == pl.Decimal]
            return frame.with_columns(pl.col(exact).cast(pl.String).cast(pl.Float64)) if exact else frame

        return self.remember((sql, parameters), sql, read, companies, accessions)

    def undated(self) -> int:
        """How many filings any date leaves out, so that one answer serves for all."""
        return replace(self, as_of=None).remember("undated", "filings", lambda: count_undated(self.store))

    def absent(self, what: str) -> str:
        return f"The dataset has no {what}{f' as of {minute(self.as_of)}' if self.as_of else ''}."

    def _state(self, reads: str, companies: Keys, accessions: Keys) -> str:
        """Stands for the files and rows in scope. Files never change, so a commit elsewhere leaves it as it is."""
        tables = [relation for relation in needed_by(reads) if isinstance(relation, Table)]
        snapshot = self.store.snapshot(tables, companies=companies, accessions=accessions)
        return digest_of([snapshot.select(table) for table in tables])
