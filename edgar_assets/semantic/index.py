"""Keeps this machine's search index in step with the catalog. The index is a copy: deleting it loses nothing."""

import errno
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from edgar_assets.errors import StoreError
from edgar_assets.semantic.keyword_index import KeywordIndex
from edgar_assets.semantic.model import stored_model
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.semantic import EMBEDDED

if TYPE_CHECKING:
    from edgar_assets.semantic.vector_index import VectorIndex

FOLDER = "search"
CURSOR_FILE = "cursor.json"
CURSORS_STATE = "search_cursors"
FILINGS_PER_STEP = 200
MAX_UNINDEXED = 2000  # vectors that a search may read one by one until `optimize_index` next runs

OnStep = Callable[[int], None]
T = TypeVar("T", KeywordIndex, "VectorIndex")


class Cursor(BaseModel):
    format: int
    store_id: str
    model: str | None
    table: str  # a new name for each build, so that no process takes it for the one that it has cached
    seq: int = 0  # the commit up to which it holds every change
    has_rows: bool = False


class IndexUpdater(Generic[T]):
    """Keeps the keyword or the vector index up to date. Safe to share between threads and processes."""

    name: ClassVar[str]
    stage: ClassVar[Stage]  # whose units it follows
    format: ClassVar[int]  # of the files; an index in another is built again

    def __init__(self, folder: Path) -> None:
        self._folder = folder / self.name
        self._locks = {job: FileLock(folder / f".{self.name}.{job}.lock") for job in ("update", "optimize")}
        self._checked: object = None  # the commit and the files, when it was last known to be current
        self._opened: tuple[object, T | None] = (None, None)

    def current(self, store: Store, seq: int) -> T | None:
        """The index with every change up to commit `seq`, or None if it is empty."""
        while True:  # the very cursor that is opened must pass, since another process may start over at any time
            files = self._changed_at(), (cursor := self._read_cursor())
            if self._checked == (state := (store.id, seq, files)) or self._is_current(store, cursor, seq):
                break
            self.update(store)
        self._checked = state
        opened, index = self._opened
        if opened != files:
            self._opened = files, (index := self._open(cursor))
        return index

    def update(self, store: Store, on_step: OnStep = lambda _: None) -> int:
        """Returns the number of filings added, replaced or removed. An update that is killed is simply done again."""
        if self._is_current(store, self._read_cursor(), store.ledger.seq()):
            return 0
        with self._locks["update"]:
            cursor, seq = self._read_cursor(), store.ledger.seq()
            if self._is_current(store, cursor, seq):
                return 0
            if not (cursor and cursor.has_rows and self._is_valid(store, cursor)):
                cursor = self._reset(store)
            index = self._index(cursor)
            changed = [unit.key for unit in store.ledger.changed_since(self.stage, cursor.seq)]
            index.update(store, _in_steps(changed, on_step))
            cursor.seq, cursor.has_rows = seq, len(index) > 0
            self._save(store, cursor)
        return len(changed)

    def discard(self) -> None:
        with self._locks["update"], self._locks["optimize"]:
            (self._folder / CURSOR_FILE).unlink(missing_ok=True)  # first, so that no one trusts what is left
            shutil.rmtree(self._folder, ignore_errors=True)

    def _is_current(self, store: Store, cursor: Cursor | None, seq: int) -> bool:
        if cursor and self._is_valid(store, cursor):
            return cursor.seq >= min(seq, store.ledger.last_change(self.stage))
        return not self._folder.exists() and not store.ledger.last_change(self.stage)

    def _open(self, cursor: Cursor | None) -> T | None:
        return self._index(cursor) if cursor and cursor.has_rows else None

    def _is_valid(self, store: Store, cursor: Cursor) -> bool:
        """False for the index of another dataset or model, or of commits that a restore has undone."""
        is_ours = (cursor.format, cursor.store_id, cursor.model) == (self.format, store.id, self._model(store))
        return is_ours and cursor.seq <= int(store.state.get(CURSORS_STATE).get(cursor.table, -1))

    def _reset(self, store: Store) -> Cursor:
        self.discard()
        self._folder.mkdir(parents=True)
        return Cursor(format=self.format, store_id=store.id, model=self._model(store), table=uuid4().hex)

    def _save(self, store: Store, cursor: Cursor) -> None:
        """The catalog is written first. So if it ever knows less than the index does, it was restored from a backup."""
        with store.state.edit(CURSORS_STATE) as cursors:
            cursors[cursor.table] = max(cursor.seq, cursors.get(cursor.table, 0))
        draft = self._folder / "cursor.draft"
        draft.write_text(cursor.model_dump_json())
        draft.replace(self._folder / CURSOR_FILE)

    def _read_cursor(self) -> Cursor | None:
        with suppress(FileNotFoundError, ValidationError):
            return Cursor.model_validate_json((self._folder / CURSOR_FILE).read_bytes())
        return None

    def _changed_at(self) -> int | None:
        with suppress(FileNotFoundError):
            return self._folder.stat().st_mtime_ns
        return None

    def _model(self, store: Store) -> str | None:
        return None

    def _index(self, cursor: Cursor) -> T:
        raise NotImplementedError


class KeywordIndexUpdater(IndexUpdater[KeywordIndex]):
    name, stage, format = "chunks", PARSED, 4

    def _index(self, cursor: Cursor) -> KeywordIndex:
        return KeywordIndex(self._folder / cursor.table)


class VectorIndexUpdater(IndexUpdater["VectorIndex"]):
    name, stage, format = "passages", EMBEDDED, 2

    def update(self, store: Store, on_step: OnStep = lambda _: None) -> int:
        if changed := super().update(store, on_step):
            self.optimize(MAX_UNINDEXED)
        return changed

    def optimize(self, min_unindexed: int = 0) -> None:
        """It has a lock of its own, so that live filings are not kept waiting. Only one process does it at a time."""
        with suppress(Timeout), self._locks["optimize"].acquire(blocking=False):
            passages = self._open(self._read_cursor())
            if passages and passages.unindexed() >= min_unindexed:
                passages.optimize()
                self._folder.touch()

    def _model(self, store: Store) -> str | None:
        return stored_model(store)

    def _index(self, cursor: Cursor) -> "VectorIndex":
        from edgar_assets.semantic.vector_index import VectorIndex  # LanceDB takes a second to load

        return VectorIndex(self._folder / cursor.table, cursor.model)


class SearchIndex:
    def __init__(self, folder: Path) -> None:
        self.chunks, self.passages = KeywordIndexUpdater(folder), VectorIndexUpdater(folder)


@contextmanager
def using_index(store: Store) -> Iterator[SearchIndex]:
    folder = store.home / FOLDER
    try:
        yield _index_in(folder)
    except BaseException as error:
        # Neither library has errors of its own, and a damaged file can make Rust panic, which has no class to name.
        if not isinstance(error, OSError | RuntimeError | ValueError) and type(error).__name__ != "PanicException":
            raise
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
        changed = index.chunks.update(store, on_step)
        index.passages.update(store, on_step)
    return changed


def optimize_index(store: Store) -> None:
    """Fold small updates into the vectors' indexes and delete old files. Searches and updates go on meanwhile."""
    update_index(store)
    with using_index(store) as index:
        index.passages.optimize()


def discard_index(store: Store) -> None:
    """The next search or update builds it again."""
    with using_index(store) as index:
        index.chunks.discard()
        index.passages.discard()


def rebuild_index(store: Store, on_step: OnStep = lambda _: None) -> int:
    discard_index(store)
    return update_index(store, on_step)


def _in_steps(accessions: Sequence[str], on_step: OnStep) -> Iterator[Sequence[str]]:
    for some in in_slices(accessions, FILINGS_PER_STEP):
        yield some
        on_step(len(some))


_index_in = lru_cache(maxsize=8)(SearchIndex)
