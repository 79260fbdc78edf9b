"""The SQL catalog: which files and units exist. One code path serves SQLite and PostgreSQL."""

import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from edgar_assets.disk import full_disk
from edgar_assets.errors import ConfigurationError, StoreError

FORMAT_VERSION = 2  # the number of the newest migration
KEYS_PER_STATEMENT = 2000  # both databases limit a statement's parameters

# The states of a batch that no reader sees yet. Any merge takes a staged one; a held one waits to be named.
UNMERGED = ("staged", "held")

T = TypeVar("T")


class Instant(sa.TypeDecorator[datetime]):
    """A UTC time, which SQLite would hand back with no zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData()
_IS_LOST = sa.text("lost is not null")

# One row. Each commit starts by advancing it, which puts commits in one order on either database.
head = sa.Table(
    "head",
    metadata,
    sa.Column("store_id", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, nullable=False),
)

batches = sa.Table(
    "batches",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),  # staged, held, live, retired
    sa.Column("staged_units", sa.JSON(none_as_null=True)),
    sa.Column("changed_at", Instant, nullable=False),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("batch_id", sa.Text, primary_key=True),
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("columns", sa.Text, nullable=False),  # so that a file written before a column was declared still reads
    sa.Column("rows", sa.BigInteger, nullable=False),
    sa.Column("bytes", sa.BigInteger, nullable=False),
    sa.Column("sha256", sa.Text, nullable=False),
)

units = sa.Table(
    "units",
    metadata,
    sa.Column("stage", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("company", sa.Text),
    sa.Column("state", sa.Text, nullable=False),  # done, failed, withdrawn, retired
    sa.Column("reason", sa.Text),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("digest", sa.Text),
    sa.Column("output", sa.Text),
    sa.Column("lost", sa.Text),
    sa.Column("basis", sa.BigInteger, nullable=False),  # the commit up to which its inputs were read
    sa.Column("seq", sa.BigInteger, nullable=False),  # the commit that last changed its output
    sa.Column("retracted_seq", sa.BigInteger, nullable=False),  # the commit that last retracted a filing from it
    sa.Column("batch_id", sa.Text, index=True),  # NULL when it has no rows
    sa.Index("ix_units_company", "stage", "company"),
    sa.Index("ix_units_seq", "stage", "seq"),
    sa.Index("ix_units_lost", "stage", "lost", sqlite_where=_IS_LOST, postgresql_where=_IS_LOST),
)

# Units whose rows are still in a live batch's files, and which every reader leaves out.
superseded = sa.Table(
    "superseded",
    metadata,
    sa.Column("batch_id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
)

# Revised or withdrawn filings. Every reader leaves out the rows of a company's unit that were made from them.
retracted = sa.Table(
    "retracted",
    metadata,
    sa.Column("batch_id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("accession", sa.Text, primary_key=True),
)

extracts = sa.Table(
    "extracts",
    metadata,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("sha256", sa.Text, primary_key=True, index=True),
    sa.Column("bytes", sa.BigInteger, nullable=False),
    sa.Column("content_type", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("etag", sa.Text),
    sa.Column("last_modified", sa.Text),
    sa.Column("source_updated_at", Instant),
    sa.Column("parent_sha256", sa.Text),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Column("fetched_at", Instant, nullable=False),
    sa.Column("stored_at", Instant, nullable=False),
    sa.Column("lost_at", Instant),
)

cache = sa.Table(
    "cache",
    metadata,
    sa.Column("namespace", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

state = sa.Table(
    "state",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)


def in_slices(values: Sequence[T], size: int = KEYS_PER_STATEMENT) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def select_in(
    db: sa.Connection, query: sa.Select[Any], column: sa.ColumnElement[Any], values: Sequence[str] | None
) -> Iterator[sa.Row[Any]]:
    """The query's rows in which the column has one of any number of values. With None, all of its rows."""
    queries = [query] if values is None else (query.where(column.in_(some)) for some in in_slices(values))
    return (row for each in queries for row in db.execute(each))


def upsert(
    db: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]], *, unchanged: Collection[str] = ()
) -> None:
    """Insert rows. Where the key exists, overwrite the given columns other than those named in `unchanged`."""
    if not rows:
        return
    insert = import_module(f"sqlalchemy.dialects.{db.dialect.name}").insert(table)
    key = table.primary_key.columns.keys()
    values = {name: insert.excluded[name] for name in rows[0] if name not in key and name not in unchanged}
    if values:
        db.execute(insert.on_conflict_do_update(index_elements=key, set_=values), rows)
    else:
        db.execute(insert.on_conflict_do_nothing(), rows)


class Catalog:
    def __init__(self, url: str | sa.URL) -> None:
        try:
            address = sa.make_url(url)
            if address.drivername in ("postgres", "postgresql"):
                address = address.set(drivername="postgresql+psycopg2")
            self.is_sqlite = address.get_backend_name() == "sqlite"
            self.engine = sa.create_engine(address, pool_pre_ping=not self.is_sqlite, max_overflow=-1)
        except (sa.exc.ArgumentError, ValueError):
            raise ConfigurationError("EDGAR_ASSETS_CATALOG_URL is not a SQLite or PostgreSQL address.") from None
        except ModuleNotFoundError:
            raise ConfigurationError("A PostgreSQL catalog needs the `cluster` extra of edgar-assets.") from None
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _tune_sqlite)
            sa.event.listen(self.engine, "begin", _begin_sqlite)

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A transaction in which every query sees the same commit."""
        return self._transaction() if self.is_sqlite else self._transaction(isolation_level="REPEATABLE READ")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction(writes=True)

    def rows(self, query: sa.Executable) -> Sequence[Any]:
        """One query, in a transaction of its own."""
        with self.reading() as db:
            return db.execute(query).all()

    @contextmanager
    def committing(self) -> Iterator[tuple[sa.Connection, int]]:
        """A transaction that changes what readers see, with its number. One runs at a time."""
        with self.writing() as db:
            yield db, db.execute(head.update().values(seq=head.c.seq + 1).returning(head.c.seq)).scalar_one()

    def format_version(self) -> int:
        """0 for a database with no catalog in it."""
        with self.reading() as db:
            if not sa.inspect(db).has_table("format_version"):
                return 0
            return int(db.execute(sa.text("select version_num from format_version")).scalar_one())

    def migrate(self, within: sa.Connection | None = None) -> None:
        from alembic import command, config

        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with nullcontext(within) if within else self.writing() as db:
            if not self.is_sqlite:
                db.execute(sa.text("select pg_advisory_xact_lock(hashtext('edgar-assets migration'))"))
            settings.attributes["connection"] = db
            command.upgrade(settings, "head")

    def private_copy(self) -> "Catalog":
        """A SQLite catalog in a temporary folder, where someone who may only read the original can migrate it."""
        path = Path(tempfile.mkdtemp(prefix="edgar-assets-catalog-"), "catalog.sqlite")
        copy = Catalog(sa.URL.create("sqlite", database=str(path)))
        weakref.finalize(copy, shutil.rmtree, path.parent, ignore_errors=True)
        with closing(self.engine.raw_connection()) as source, closing(sqlite3.connect(path)) as target:
            source.backup(target)
        self.engine.dispose()
        return copy

    @contextmanager
    def _transaction(self, **options: Any) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect().execution_options(**options) as db, db.begin():
                yield db
        except sa.exc.DBAPIError as error:
            if not isinstance(error, sa.exc.OperationalError) and type(error) is not sa.exc.DatabaseError:
                raise
            cause = " ".join(str(error.orig).split())
            is_full = self.is_sqlite and full_disk(cause, Path(self.engine.url.database or "").parent)
            raise StoreError(is_full or f"The catalog cannot be used: {cause}") from error


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # _begin_sqlite opens transactions instead
    connection.executescript("pragma busy_timeout = 120000; pragma journal_mode = wal; pragma synchronous = normal")


def _begin_sqlite(db: sa.Connection) -> None:
    # A writer takes its lock first: upgrading from a read would fail at once instead of waiting its turn.
    db.exec_driver_sql("begin immediate" if db.get_execution_options().get("writes") else "begin")
