"""Compaction and clean-up. Both are safe beside writers and readers."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import uuid4

import pyarrow as pa
import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.store.batches import ABANDONED_AFTER, WrittenBatch, write_file
from edgar_assets.store.catalog import batches, files, in_slices, retracted, superseded, units, upsert
from edgar_assets.store.merge import retire_batches
from edgar_assets.store.plugin_tables import require_plugins
from edgar_assets.store.schema import Stage, Table, column_list
from edgar_assets.store.snapshot import FOLDER, file_name
from edgar_assets.store.store import Store
from edgar_assets.store.tables import STAGES, tables_of

TIER_BYTES = (256 << 10, 2 << 20, 16 << 20)  # the upper end of each size of small batch
TARGET_BYTES = 128 << 20
SMALL_BATCHES_TOLERATED = 8  # of each size
SUPERSEDED_SHARE_TOLERATED = 0.2

# The data folder may hold the user's own files too.
_OUR_FILE = re.compile(rf"{FOLDER}/\w+/([0-9a-f]{{32}}\.parquet|\.[0-9a-f]{{32}}\.partial)")


class _Size(NamedTuple):
    id: str
    bytes: int
    live_units: int
    superseded_units: int


def compact(store: Store, stages: Collection[Stage] = STAGES.values()) -> int:
    """Join small batches, and rewrite those that hold many superseded rows. Returns how many were replaced."""
    with store.leases.hold("compaction"):
        return sum(rewrite(store, stage, group) for stage in stages for group in _groups(_sizes(store, stage)))


def clean_up(store: Store) -> int:
    """Delete files that no view has named for the grace period, and those that a killed writer left behind."""
    store.claim_storage()
    store.publish()
    cutoff = now() - timedelta(hours=store.settings.cleanup_grace_hours)
    expired = (batches.c.state == "retired") & (batches.c.changed_at <= cutoff)
    empty = (batches.c.state == "live") & ~sa.exists().where(files.c.batch_id == batches.c.id)
    stored = {name: at for name, at in store.storage.listing(FOLDER).items() if _OUR_FILE.fullmatch(name)}
    with store.catalog.writing() as db:
        gone: Sequence[str] = db.scalars(sa.select(batches.c.id).where(expired | empty)).all()
        known = {file_name(row.table_name, row.batch_id): row.batch_id for row in db.execute(sa.select(files))}
        for some in in_slices(gone):
            db.execute(files.delete().where(files.c.batch_id.in_(some)))
            db.execute(batches.delete().where(batches.c.id.in_(some)))
    gone_ids, abandoned = set(gone), min(cutoff, now() - ABANDONED_AFTER)
    unwanted = [name for name, at in stored.items() if (known[name] in gone_ids if name in known else at < abandoned)]
    for name in unwanted:
        store.storage.remove(name)
    return len(unwanted)


def _sizes(store: Store, stage: Stage) -> list[_Size]:
    size = sa.select(sa.func.sum(files.c.bytes)).where(files.c.batch_id == batches.c.id).scalar_subquery()
    live, replaced = (
        sa.select(sa.func.count()).where(table.c.batch_id == batches.c.id).scalar_subquery()
        for table in (units, superseded)
    )
    query = sa.select(batches.c.id, size, live, replaced).filter_by(stage=stage.name, state="live")
    return [_Size._make(row) for row in store.catalog.rows(query.order_by(batches.c.changed_at)) if row[1]]


def _groups(sizes: Sequence[_Size]) -> Iterator[list[str]]:
    """Batches are joined with others of about their size, so that a row is rewritten a few times in its life."""
    tiers = defaultdict(list)
    for size in sizes:
        tiers[bisect_right(TIER_BYTES, size.bytes)].append(size)
    for tier, alike in sorted(tiers.items()):
        crowded = tier < len(TIER_BYTES) and len(alike) > SMALL_BATCHES_TOLERATED
        group: list[str] = []
        total = 0
        for size in alike:
            wasteful = size.superseded_units > SUPERSEDED_SHARE_TOLERATED * (size.live_units + size.superseded_units)
            if wasteful or crowded:
                group.append(size.id)
                total += size.bytes
            if total >= TARGET_BYTES or len(group) == 1000:
                yield group
                group, total = [], 0
        if group:
            yield group


def rewrite(store: Store, stage: Stage, ids: list[str], instead: Mapping[Table, pa.Table] | None = None) -> int:
    """Replace batches with one that has their current rows, or for some tables the rows given. Returns how many."""
    tables, new, instead = tables_of(stage), WrittenBatch(uuid4().hex, stage, [], [], now()), instead or {}
    snapshot = store.snapshot(tables)
    snapshot.keep_batches(tables, set(ids))
    with store.reading("") as duckdb:
        for table in (table for table in tables if snapshot.files[table.name] and table not in instead):
            order = column_list(filter(None, (stage.unit, *table.key))) or "all"
            rows = duckdb.sql(f"from ({snapshot.select(table)}) order by {order}").to_arrow_reader(table.rows_per_group)
            parts = (pa.table(part).cast(table.arrow_schema) for part in rows)
            new.files.append(write_file(store.storage, new.id, table, parts))
    new.files.extend(write_file(store.storage, new.id, table, [rows]) for table, rows in instead.items() if len(rows))
    with store.catalog.committing() as (db, _):
        require_plugins(db)
        still_live = sa.select(sa.func.count()).where(batches.c.id.in_(ids), batches.c.state == "live")
        if db.scalar(still_live) != len(ids):  # a merge or another compaction got there first
            new.register(db, "retired")
            return 0
        new.register(db, "live")
        # What was superseded or retracted while the files were being rewritten is in the new ones too, and so may
        # be anything that was given.
        applied: set[tuple[str, ...]] = set()
        applied |= {(batch_id, key) for batch_id in ids for key in snapshot.superseded.get(batch_id, ()) if not instead}
        applied |= {(batch_id, *filing) for batch_id in ids for filing in snapshot.retracted.get(batch_id, ())}
        for marks in (superseded, retracted):
            found = db.execute(sa.select(marks).where(marks.c.batch_id.in_(ids)))
            upsert(db, marks, [{**row._mapping, "batch_id": new.id} for row in found if tuple(row) not in applied])
        db.execute(units.update().where(units.c.batch_id.in_(ids)).values(batch_id=new.id))
        retire_batches(db, ids)
    return len(ids)
