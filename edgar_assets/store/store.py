"""The `Store`, through which stages write and readers read."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, cast
from uuid import uuid4

import duckdb
import sqlalchemy as sa

from edgar_assets.clock import Moment, instant, now
from edgar_assets.errors import DeclarationError, InputError, StoreError
from edgar_assets.settings import Settings, load_settings
from edgar_assets.store import publish
from edgar_assets.store.catalog import FORMAT_VERSION, UNMERGED, Catalog, batches, files, head, units
from edgar_assets.store.extracts import Extracts
from edgar_assets.store.ledger import Ledger, Unit
from edgar_assets.store.plugin_tables import load_plugins, require_plugins, unregistered_tables
from edgar_assets.store.publish import Script
from edgar_assets.store.raw import RawObjects
from edgar_assets.store.schema import Relation, Stage, Table, View
from edgar_assets.store.shared import Cache, Leases, State
from edgar_assets.store.snapshot import Snapshot, file_name
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import RELATIONS, STAGES, needed_by
from edgar_assets.undated import warn_of_undated

if TYPE_CHECKING:
    import polars as pl

    from edgar_assets.store.batches import Rows
    from edgar_assets.store.merge import Merge

CATALOG_FILE = "catalog.sqlite"
OWNER_FILE = "dataset.id"


class Scope(TypedDict, total=False):
    as_of: Moment | None
    accessions: Sequence[str] | None  # narrows the tables that are kept by filing
    companies: Sequence[str] | None  # company_ids; narrows the tables that are kept by filing or by company


class Store:
    """Safe to share between threads, and to open from many processes and machines at once."""

    def __init__(self, settings: Settings | None = None, *, create: bool = False) -> None:
        self.settings = settings or load_settings()
        load_plugins(self.settings.plugins)
        self.home = self.settings.home
        self.catalog = self._open_catalog(create)
        self.storage = Storage(self.settings.storage_url or self.home)
        self.raw = RawObjects((Storage(self.home), self.storage) if self.settings.storage_url else (self.storage,))
        self.extracts = Extracts(self.catalog, self.raw)
        self.ledger = Ledger(self.catalog)
        self.state = State(self.catalog)
        self.cache = Cache(self.catalog)
        self.leases = Leases(self.state)
        if create:
            self.claim_storage()
            with self.catalog.reading() as db:
                require_plugins(db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.catalog.engine.dispose()

    @property
    def id(self) -> str:
        """Asked each time, since a restore renews it."""
        return str(self.catalog.rows(sa.select(head))[0].store_id)

    @property
    def is_demo(self) -> bool:
        return bool(self.state.get("demo"))

    def claim_storage(self) -> None:
        """Refuse to write to storage that is not this catalog's: clean-up would take another's files for waste."""
        owner = None
        with suppress(FileNotFoundError), self.storage.guarded("read"), self.storage.open(OWNER_FILE) as marker:
            owner = marker.read().decode()
        if owner == self.id:
            return
        live = sa.select(files).join_from(files, batches, batches.c.id == files.c.batch_id)
        named = self.catalog.rows(live.where(batches.c.state == "live").limit(20))
        # After a restore the marker is new, but the files are there.
        if not any(self.storage.exists(file_name(row.table_name, row.batch_id)) for row in named) and (named or owner):
            raise StoreError(
                f"The files in {self.storage.root} and the catalog are not of the same dataset. "
                "Check EDGAR_ASSETS_STORAGE_URL and EDGAR_ASSETS_CATALOG_URL, or start in an empty folder."
            )
        with self.storage.create(OWNER_FILE) as marker:
            marker.write(self.id.encode())

    def refuse_demo(self) -> None:
        """Real filings never join invented ones."""
        if self.is_demo:
            raise InputError(f"{self.home} holds the invented demo. Set EDGAR_ASSETS_HOME to another folder.")

    def write(self, stage: Stage, done: Sequence[Unit], rows: "Rows", *, hold: bool = False) -> str:
        """Stage a batch for the next `merge`. `rows` are all the rows of the units in `done`. Returns its id.

        With `hold`, only a merge that names the batch takes it.
        """
        from edgar_assets.store.batches import check_tables, write_batch

        check_tables([stage], rows)
        batch = write_batch(self.storage, stage, done, rows)
        with self.catalog.writing() as db:
            batch.register(db, "held" if hold else "staged")
        return batch.id

    def merge(self, batch_ids: Sequence[str] | None = None) -> int:
        """Make these batches visible in one commit, or all staged ones in a commit each. Returns the units taken."""
        unmerged = sa.select(batches).where(batches.c.state.in_(UNMERGED)).order_by(batches.c.changed_at)
        if batch_ids is None:
            staged = unmerged.with_only_columns(batches.c.id).where(batches.c.state == "staged")
            return sum(self.merge([batch.id]) for batch in self.catalog.rows(staged))
        taken = 0
        with self._merging() as merge:
            for batch in merge.db.execute(unmerged.where(batches.c.id.in_(batch_ids))).all():
                live = {"state": "live", "staged_units": None, "changed_at": now()}
                merge.db.execute(batches.update().where(batches.c.id == batch.id).values(live))
                taken += merge.take(STAGES[batch.stage], batch.id, batch.staged_units)
        return taken

    def discard(self, batch_ids: Sequence[str]) -> None:
        """Give up batches that have not been merged."""
        with self.catalog.writing() as db:
            unmerged = batches.update().where(batches.c.id.in_(batch_ids), batches.c.state.in_(UNMERGED))
            db.execute(unmerged.values(state="retired", staged_units=None, changed_at=now()))

    def commit(self, stage: Stage, done: Sequence[Unit], rows: "Rows") -> int:
        """Write a batch and merge it in one step, so that a kill leaves nothing staged. Returns the units taken."""
        return self.commit_together({stage: done}, rows)[stage]

    def commit_together(self, done: Mapping[Stage, Sequence[Unit]], rows: "Rows") -> dict[Stage, int]:
        """The same for several stages whose tables must change in one commit."""
        from edgar_assets.store.batches import check_tables, write_batch

        check_tables(done, rows)
        written = [
            write_batch(self.storage, stage, some, {table: rows[table] for table in rows if table.stage is stage})
            for stage, some in done.items()
        ]
        with self._merging() as merge:
            for batch in written:
                batch.register(merge.db, "live")
            return {batch.stage: merge.take(batch.stage, batch.id, batch.units) for batch in written}

    def retire(self, stage: Stage, keys: Sequence[str]) -> None:
        """Retire filings' units, and retract what was built on them, until their stage builds them again."""
        with self._merging() as merge:
            merge.retire(stage, keys)

    def snapshot(
        self,
        relations: Sequence[Relation],
        *,
        accessions: Sequence[str] | None = None,
        companies: Sequence[str] | None = None,
        without_companies: Sequence[str] = (),
    ) -> Snapshot:
        tables = [relation for relation in relations if isinstance(relation, Table)]
        by_filing = [table for table in tables if table.stage.per_filing]
        by_company = [table for table in tables if table.stage.per_company]
        with self.catalog.reading() as db:
            snapshot = Snapshot.take(db, self.storage, tables)
            if companies is not None:
                snapshot.narrow(db, by_company + (by_filing if accessions is None else []), units.c.company, companies)
            if accessions is not None:
                snapshot.narrow(db, by_filing, units.c.key, accessions)
            snapshot.leave_out(db, by_filing + by_company, without_companies)
        return snapshot

    def attach(
        self,
        db: duckdb.DuckDBPyConnection,
        names: str,
        *,
        as_of: Moment | None = None,
        accessions: Sequence[str] | None = None,
        companies: Sequence[str] | None = None,
        temporary: bool = True,
    ) -> None:
        """Give a connection a view, at one commit, of each relation that `names` (or a query) mentions."""
        relations = needed_by(names, dated=as_of is not None)
        if (accessions, companies) != (None, None) and any(isinstance(each, View) and each.whole for each in relations):
            raise DeclarationError("A view that compares companies must be read whole, and filtered afterwards.")
        snapshot = self.snapshot(relations, accessions=accessions, companies=companies)
        publish.allow_reading(db, self.storage)
        for statement in snapshot.views(relations, None if as_of is None else instant(as_of), temporary=temporary):
            db.execute(statement)

    @contextmanager
    def reading(self, names: str, **scope: Unpack[Scope]) -> Iterator[duckdb.DuckDBPyConnection]:
        """A private connection with those views attached."""
        with self._scratch.cursor() as db:
            self.attach(db, names, **scope)
            yield db

    def query(
        self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None, **scope: Unpack[Scope]
    ) -> "pl.DataFrame":
        with self.reading(sql, **scope) as db:
            return cast("pl.DataFrame", db.sql(sql, params=parameters).pl())

    def count(self, *relations: Relation) -> dict[str, int]:
        with self.reading(" ".join(relation.name for relation in relations)) as db:
            return {each.name: db.execute(f"select count(*) from {each.name}").fetchall()[0][0] for each in relations}

    def publish(self) -> Path:
        """Point edgar.duckdb at the latest commit."""
        from filelock import FileLock

        try:
            # The snapshot is taken under the lock, so that a slow publisher cannot put back an older one.
            with FileLock(self.home / ".publish.lock"):
                return publish.publish(self.home, self.storage, self._script())
        except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise StoreError(f"Cannot publish {self.home / publish.DATABASE}: {error}") from error

    def connect(self, as_of: Moment | None = None) -> duckdb.DuckDBPyConnection:
        """A read-only connection to every table at the latest commit. Connect again to see later ones."""
        script = self._script(as_of)
        with self.catalog.reading() as db:
            lacks_plugins = bool(unregistered_tables(db))  # publishing would take their views from other readers
        if as_of is not None or lacks_plugins or not os.access(self.home, os.W_OK):
            return publish.open_private(self.home, self.storage, script)
        path = script.generation(self.home)
        is_current = path.exists() and (self.home / publish.DATABASE).resolve() == path
        return publish.open_duckdb(self.storage, path if is_current else self.publish(), read_only=True)

    @contextmanager
    def _merging(self) -> Iterator["Merge"]:
        from edgar_assets.store.merge import Merge

        with self.catalog.committing() as (db, seq):
            merge = Merge(db, seq, self.storage)
            yield merge
            merge.finish()

    def _script(self, as_of: Moment | None = None) -> Script:
        return Script.of(self.snapshot(list(RELATIONS.values())), None if as_of is None else instant(as_of))

    @cached_property
    def _scratch(self) -> duckdb.DuckDBPyConnection:
        """One in-memory database for all of `reading`'s connections, since starting one takes longer than a query."""
        db = publish.open_duckdb(self.storage)
        spill = Path(tempfile.gettempdir(), f"edgar-assets-{uuid4().hex}")  # the default is the working folder
        db.execute("set global parquet_metadata_cache = true; set global temp_directory = ?", [str(spill)])
        return db

    def _open_catalog(self, create: bool) -> Catalog:
        url, path = self.settings.catalog_url, self.home / CATALOG_FILE
        missing = StoreError(
            f"There is no dataset {'in the catalog' if url else f'in {self.home}'} yet. "
            "Build one with `edgar-assets run` or `ingest`, try `edgar-assets demo`, or set EDGAR_ASSETS_HOME."
        )
        if create:
            try:
                self.home.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=self.home).close()
            except OSError as error:
                raise StoreError(f"Cannot write to the data folder {self.home}: {error.strerror}.") from None
        elif not url and not path.exists():
            raise missing
        catalog = Catalog(url.get_secret_value() if url else _sqlite_url(path))
        version = catalog.format_version()
        if version > FORMAT_VERSION:
            raise StoreError(
                f"This dataset is in format {version}, and this edgar-assets reads up to {FORMAT_VERSION}. Upgrade it."
            )
        if not version and not create:
            raise missing
        if version < FORMAT_VERSION:
            if not url and not (os.access(self.home, os.W_OK) and os.access(path, os.W_OK)):
                catalog = catalog.private_copy()
            catalog.migrate()
        return catalog


def _sqlite_url(path: Path) -> sa.URL:
    if os.access(path.parent, os.W_OK) or path.with_name(f"{path.name}-wal").exists():
        return sa.URL.create("sqlite", database=str(path))
    # In a read-only folder that no writer has open, SQLite could not make the files that it shares with one.
    return sa.URL.create("sqlite", database=path.as_uri(), query={"immutable": "1", "uri": "true"})


def connect(as_of: Moment | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only DuckDB connection to the dataset in EDGAR_ASSETS_HOME.

    With `as_of`, every table shows what could have been known then. A bare date is the end of that Eastern day.
    """
    with Store() as store:
        warn_of_undated(store, as_of)
        return store.connect(as_of)
