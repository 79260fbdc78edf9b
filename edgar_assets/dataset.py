"""The store as one query, request or site build reads it: at one `as_of`, and with an optional cache of results."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from cachetools import LRUCache, cached

from edgar_assets.clock import EASTERN, Moment, instant
from edgar_assets.errors import NotFoundError
from edgar_assets.store import Store, digest_of
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by
from edgar_assets.undated import count_undated, warn_of_undated

if TYPE_CHECKING:
    import polars as pl

CACHE_BYTES = 512 * 1024**2
_MIN_ENTRY_BYTES = 8 * 1024  # so that the number of empty results is bounded too

T = TypeVar("T")
Keys = Sequence[str] | None


class ResultCache:
    """Recent results. Threads that need the same missing result wait for one of them to compute it."""

    def __init__(self) -> None:
        self._results: LRUCache[Any, Any] = LRUCache(CACHE_BYTES, _size)
        self._lock = threading.Condition()
        self.get = cached(self._results, key=lambda key, build: key, condition=self._lock)(lambda key, build: build())

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._results.pop(key, None)


def _size(result: Any) -> float:
    return _MIN_ENTRY_BYTES + (result.estimated_size() if hasattr(result, "estimated_size") else len(repr(result)))


def _last_commit(store: Store) -> tuple[str, int]:
    """A restore can keep the number, but it renews the id."""
    return store.id, store.ledger.seq()


@dataclass(frozen=True)
class Dataset:
    store: Store
    as_of: datetime | None = None
    cache: ResultCache | None = None

    @classmethod
    def at(cls, store: Store, as_of: Moment | None, cache: ResultCache | None = None) -> Self:
        return cls(store, None if as_of is None else instant(as_of), cache)

    @cached_property
    def today(self) -> Self:
        """The same with no `as_of`."""
        return replace(self, as_of=None) if self.as_of else self

    @cached_property
    def _commit(self) -> tuple[str, int]:
        return _last_commit(self.store)

    def cached(
        self, name: Hashable, reads: str, build: Callable[[], T], companies: Keys = None, accessions: Keys = None
    ) -> T:
        """The result of `build`, kept until a commit changes the rows in scope of a relation that `reads` names."""
        if self.cache is None:
            return build()
        scope = tuple(None if keys is None else tuple(keys) for keys in (companies, accessions))
        files = self.cache.get((self._commit, reads, scope), lambda: self._files_digest(reads, *scope))
        key, changed_meanwhile = (name, self.as_of, scope, files), False

        def build_and_check() -> T:
            nonlocal changed_meanwhile
            result = build()
            changed_meanwhile = _last_commit(self.store) != self._commit and self._files_digest(reads, *scope) != files
            return result

        result = self.cache.get(key, build_and_check)
        if changed_meanwhile:  # so the result may not be of the files in its key
            self.cache.discard(key)
        return cast(T, result)

    def query(self, sql: str, *parameters: Hashable, companies: Keys = None, accessions: Keys = None) -> "pl.DataFrame":
        import polars as pl

        def read() -> pl.DataFrame:
            frame = self.store.query(sql, parameters, as_of=self.as_of, companies=companies, accessions=accessions)
            # JSON has one kind of number, and a double keeps every digit of an amount below nine quadrillion.
            exact = [name for name, kind in frame.schema.items() if kind == pl.Decimal]
            return frame.with_columns(pl.col(exact).cast(pl.String).cast(pl.Float64)) if exact else frame

        return self.cached((sql, parameters), sql, read, companies, accessions)

    def rows(self, sql: str, *parameters: Hashable, accessions: Keys = None) -> list[Any]:
        """Like `query`, as tuples, for commands that need not load Polars."""

        def read() -> list[Any]:
            with self.store.reading(sql, as_of=self.as_of, accessions=accessions) as db:
                return db.execute(sql, parameters).fetchall()

        return self.cached(("rows", sql, parameters), sql, read, accessions=accessions)

    def undated(self) -> int:
        """How many filings have no filing time, and so are left out by any date."""
        return self.today.cached("undated", "filings", lambda: count_undated(self.store))

    def not_found(self, what: str) -> NotFoundError:
        return NotFoundError(f"The dataset has no {what}{self.as_of_phrase}.")

    @property
    def as_of_phrase(self) -> str:
        if not self.as_of:
            return ""
        then = self.as_of.astimezone(EASTERN)
        return f" as of {then.date()}" if then.time() == time.max else f" as of {then:%Y-%m-%d %H:%M} Eastern"

    def _files_digest(self, reads: str, companies: Keys, accessions: Keys) -> str:
        """Stands for the files and rows in scope. Files never change, so a commit elsewhere leaves it as it is."""
        tables = [relation for relation in needed_by(reads) if isinstance(relation, Table)]
        snapshot = self.store.snapshot(tables, companies=companies, accessions=accessions)
        return digest_of([snapshot.select(table) for table in tables])


@contextmanager
def open_store(store: Store | None, *dates: Moment | None) -> Iterator[Store]:
    """The caller's store, or else the one in EDGAR_ASSETS_HOME, with a warning if `dates` will leave filings out.

    The commands and the app bring their own store, and say that in their own way.
    """
    if store is not None:
        yield store
    else:
        with Store() as own:
            warn_of_undated(own, *dates, stacklevel=4)  # past contextlib and the public function
            yield own
