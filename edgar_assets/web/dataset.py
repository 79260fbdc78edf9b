"""The dataset as one request or one site build sees it, with answers remembered until the next commit."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, TypeVar, cast

import polars as pl
from cachetools import LRUCache, cached

from edgar_assets.clock import EASTERN, instant
from edgar_assets.store import Store

MEMORY_BYTES = 512 * 1024**2
_LEAST_BYTES = 16 * 1024  # what even an empty answer is counted as, so that their number is bounded too


class Sized(Protocol):
    def estimated_size(self) -> int | float: ...


T = TypeVar("T", bound=Sized)


class Memory:
    """Recent answers. Threads that ask the same new question wait for one of them to answer it."""

    def __init__(self) -> None:
        answers: LRUCache[Any, Sized] = LRUCache(MEMORY_BYTES, lambda answer: answer.estimated_size() + _LEAST_BYTES)

        @cached(answers, key=lambda key, build: key, condition=threading.Condition())
        def recall(key: Hashable, build: Callable[[], Sized]) -> Sized:
            return build()

        self.recall = recall


@dataclass(frozen=True)
class Dataset:
    store: Store
    memory: Memory
    seq: int
    as_of: datetime | None = None

    @classmethod
    def latest(cls, store: Store, memory: Memory, as_of: str | None = None) -> "Dataset":
        return cls(store, memory, store.ledger.seq(), instant(as_of) if as_of else None)

    def remember(self, build: "Callable[[Dataset], T]") -> T:
        return cast(T, self.memory.recall((self.seq, self.as_of, build), lambda: build(self)))

    def query(
        self,
        sql: str,
        *parameters: Hashable,
        companies: Sequence[str] | None = None,
        accessions: Sequence[str] | None = None,
    ) -> pl.DataFrame:
        def read() -> pl.DataFrame:
            frame = self.store.query(sql, parameters, as_of=self.as_of, companies=companies, accessions=accessions)
            # JSON has one kind of number, and a double keeps every digit of an amount below nine quadrillion.
            exact = [name for name, kind in frame.schema.items() if kind == pl.Decimal]
            return frame.with_columns(pl.col(exact).cast(pl.String).cast(pl.Float64)) if exact else frame

        scope = [None if keys is None else tuple(keys) for keys in (companies, accessions)]
        return cast(pl.DataFrame, self.memory.recall((self.seq, self.as_of, sql, parameters, *scope), read))

    def absent(self, what: str) -> str:
        then = f" as of {self.as_of.astimezone(EASTERN):%Y-%m-%d %H:%M} Eastern" if self.as_of else ""
        return f"The dataset has no {what}{then}."
