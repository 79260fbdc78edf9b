"""Copies a catalog between databases of either kind. A backup holds it as a SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa

from edgar_assets.errors import StoreError
from edgar_assets.store.catalog import Catalog, batches, cache, extracts, files, head, metadata, state, upsert
from edgar_assets.store.shared import live_holders

ROWS_AT_ONCE = 1000

_in_use = batches.c.state != "retired"
# Retired batches wait only for this store's readers, and leases belong to its processes.
_WORTH_KEEPING = {
    batches: _in_use,
    files: files.c.batch_id.in_(sa.select(batches.c.id).where(_in_use)),
    state: ~state.c.name.startswith("lease:"),
}
# What has been paid for stays when a backup replaces a catalog: replies, the sum spent, and batches still under way.
_REPLACEABLE = {cache: sa.false(), state: state.c.name.not_in(["model_spending", "model_batches"])}


@contextmanager
def open_catalog(address: str | Path) -> Iterator[Catalog]:
    """The catalog at a database's address, or in a SQLite file."""
    catalog = Catalog(address if isinstance(address, str) else sa.URL.create("sqlite", database=str(address)))
    try:
        yield catalog
    finally:
        catalog.engine.dispose()  # closing folds the write-ahead log into the file


def copy_catalog(source: Catalog, target: Catalog) -> None:
    """Replace the target's rows, in one transaction, with the source's at one commit."""
    with source.reading() as old, target.writing() as new:
        target.migrate(new)  # inside, so that no empty catalog is ever seen
        if not target.is_sqlite:  # where a writing transaction does not already keep out every other
            new.execute(sa.text(f"lock table {state.name}, {head.name} in exclusive mode"))
        refuse_if_in_use(new)
        # Commit numbers never go back, or a cursor into `changes` would miss what follows.
        seq: int = max(db.execute(sa.select(head.c.seq)).scalar_one() for db in (old, new))
        for table in metadata.sorted_tables:
            new.execute(table.delete().where(_REPLACEABLE.get(table, sa.true())))
            query = sa.select(table).where(_WORTH_KEEPING.get(table, sa.true()))
            for rows in old.execute(query.execution_options(yield_per=ROWS_AT_ONCE)).mappings().partitions():
                upsert(new, table, [dict(row) for row in rows], unchanged=table.columns.keys())
        # A search index follows one store's commits, and the copy's will go their own way from here.
        new.execute(head.update().values(store_id=uuid4().hex, seq=seq))


def refuse_if_in_use(db: sa.Connection) -> None:
    if holders := live_holders(db):
        raise StoreError(
            f"The dataset is being written by {min(holders)}, whose work a restore would discard; stop it or wait."
        )


def raw_objects(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Iterator[str]:
    """The hash of each raw object that the catalog records."""
    query = sa.select(extracts.c.sha256).where(*conditions).distinct()
    yield from db.scalars(query.execution_options(yield_per=ROWS_AT_ONCE))
