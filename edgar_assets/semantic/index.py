"""Keeps this machine's search index in step with the catalog. The index is a copy: deleting it loses nothing."""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar
from uuid import uuid4

import lancedb
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from edgar_assets.errors import StoreError
from edgar_assets.semantic.lance_tables import Chunks, LanceTable, Passages
from edgar_assets.semantic.vectors import stored_model
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices

FOLDER = "search"
FORMAT = 2  # of the rows; an index in another is built again
CURSORS_STATE = "search_cursors"
FILINGS_PER_STEP = 200
MOST_UNINDEXED = 2000  # rows that a search may read one by one until `optimize_index` next runs

T = TypeVar("T", bound=LanceTable)
OnStep = Callable[[int], None]


class Cursor(BaseModel):
    format: int = FORMAT
    store_id: str
    model: str | None
    table: str  # a new name for each build, so that no process takes it for the one that it has cached
    seq: int = 0  # the commit up to which it holds every change
    has_rows: bool = False


class Follower(Generic[T]):
    """One table of the index. Safe to share between threads and processes."""

    def __init__(self, folder: Path, kind: type[T]) -> None:
        self._folder, self._kind = folder / kind.name, kind
        self._locks = {job: FileLock(folder / f".{kind.name}.{job}.lock") for job in ("update", "optimize")}
        self._current: tuple[object, T | None, str | None] = (None, None, None)

    def current(self, store: Store, seq: int) -> tuple[T | None, str | None]:
        """The table with every change up to commit `seq`, or None if it is empty; and the model of its vectors."""
        seen, table, model = self._current
        if seen != (stamp := (store.id, seq, self._changed_at())):
            self.update(store)
            cursor = self._read_cursor()
            table, model = self._open(cursor), cursor.model if cursor else None
            self._current = stamp if stamp[-1] == self._changed_at() else None, table, model
        return table, model

    def update(self, store: Store, on_step: OnStep = lambda _: None) -> int:
        """Returns the number of filings added, replaced or removed. An update that is killed is simply done again."""
        if self._is_current(store):
            return 0
        with self._locks["update"]:
            if self._is_current(store):
                return 0
            cursor = self._valid_cursor(store) or self._start_over(store)
            table, seq, added = self._open(cursor), store.ledger.seq(), 0
            changed = [unit.key for unit in store.ledger.changed_since(self._kind.stage, cursor.seq)]
            for accessions in in_slices(changed, FILINGS_PER_STEP):
                rows = self._kind.read(store, accessions, cursor.model)
                if table and cursor.has_rows:
                    table.remove(accessions)
                if len(rows):
                    table = table or self._kind.create(_connect(self._folder), cursor.table, rows.schema)
                    table.add(rows)
                added += len(rows)
                on_step(len(accessions))
            if table and not cursor.has_rows:
                table.finish_loading()
                added = 0
            cursor.seq, cursor.has_rows = seq, table is not None
            self._save(store, cursor)
        if added > MOST_UNINDEXED:
            self.optimize()
        return len(changed)

    def optimize(self, least_unindexed: int = 0) -> None:
        """It has a lock of its own, so that live filings are not kept waiting. One process at it is enough."""
        with suppress(Timeout), self._locks["optimize"].acquire(blocking=False):
            if (table := self._open(self._read_cursor())) and table.unindexed() >= least_unindexed:
                table.optimize()
                self._folder.touch()

    def discard(self) -> None:
        with self._locks["update"], self._locks["optimize"]:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _is_current(self, store: Store) -> bool:
        if cursor := self._valid_cursor(store):
            return cursor.seq >= store.ledger.last_change(self._kind.stage)
        return not self._folder.exists() and not store.ledger.last_change(self._kind.stage)

    def _open(self, cursor: Cursor | None) -> T | None:
        if not cursor or not cursor.has_rows:
            return None
        return self._kind(_connect(self._folder).open_table(cursor.table))

    def _valid_cursor(self, store: Store) -> Cursor | None:
        """None for the index of another dataset or model, or of a future that a restore has undone."""
        cursor = self._read_cursor()
        if not cursor or (cursor.format, cursor.store_id, cursor.model) != (FORMAT, store.id, self._model(store)):
            return None
        return cursor if store.state.get(CURSORS_STATE).get(cursor.table, -1) >= cursor.seq else None

    def _start_over(self, store: Store) -> Cursor:
        with self._locks["optimize"]:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        return Cursor(store_id=store.id, model=self._model(store), table=uuid4().hex)

    def _save(self, store: Store, cursor: Cursor) -> None:
        """The catalog hears first. So if it ever knows less than the index does, it was restored from a backup."""
        with store.state.edit(CURSORS_STATE) as cursors:
            cursors[cursor.table] = max(cursor.seq, cursors.get(cursor.table, 0))
        draft = self._folder / "cursor.draft"
        draft.write_text(cursor.model_dump_json())
        draft.replace(self._folder / "cursor.json")

    def _read_cursor(self) -> Cursor | None:
        with suppress(FileNotFoundError, ValidationError):
            return Cursor.model_validate_json((self._folder / "cursor.json").read_bytes())
        return None

    def _changed_at(self) -> int | None:
        with suppress(FileNotFoundError):
            return self._folder.stat().st_mtime_ns
        return None

    def _model(self, store: Store) -> str | None:
        return stored_model(store) if self._kind is Passages else None


class SearchIndex:
    def __init__(self, folder: Path) -> None:
        self.chunks, self.passages = Follower(folder, Chunks), Follower(folder, Passages)


@contextmanager
def using_index(store: Store) -> Iterator[SearchIndex]:
    folder = store.home / FOLDER
    try:
        yield _index_in(folder)
    except (OSError, RuntimeError, ValueError) as error:  # LanceDB has no errors of its own
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise StoreError(
                f"The search index needs updating, but {folder} cannot be written. "
                "Run one search as a user who can write there."
            ) from error
        raise StoreError(
            f"The search index in {folder} failed: {str(error)[:300]}. Try `edgar-assets search --rebuild`."
        ) from error


def update_index(store: Store, on_step: OnStep = lambda _: None) -> int:
    """Take in the catalog's changes, text before vectors. Returns the number of filings whose text changed."""
    with using_index(store) as index:
        counts = {each: each.update(store, on_step) for each in (index.chunks, index.passages)}
        for follower, count in counts.items():
            if count:
                follower.optimize(MOST_UNINDEXED)
    return counts[index.chunks]


def optimize_index(store: Store) -> None:
    """Fold small updates into the indexes and delete old files. Searches and updates go on meanwhile."""
    update_index(store)
    with using_index(store) as index:
        index.chunks.optimize()
        index.passages.optimize()


def rebuild_index(store: Store, on_step: OnStep = lambda _: None) -> int:
    with using_index(store) as index:
        index.chunks.discard()
        index.passages.discard()
    return update_index(store, on_step)


_index_in = lru_cache(maxsize=8)(SearchIndex)


@lru_cache(maxsize=16)
def _connect(folder: Path) -> lancedb.DBConnection:
    """A connection holds the cache of what its searches have read."""
    return lancedb.connect(folder)
