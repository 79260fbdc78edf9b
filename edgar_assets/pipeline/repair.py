"""Repair: set aside what is damaged, keep everything else, and record each loss until a run makes it good."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition import companyfacts, histories, list_checks
from edgar_assets.pipeline.corpus import intake
from edgar_assets.pipeline.corpus.parse import outcome_rows
from edgar_assets.pipeline.numbers.companyfacts import KIND as COMPANYFACTS_KIND
from edgar_assets.sources.submissions import FILE_NAME
from edgar_assets.store import Store
from edgar_assets.store.catalog import extracts, in_slices, units
from edgar_assets.store.ledger import RAW_BYTES, unit_of
from edgar_assets.store.raw import object_name
from edgar_assets.store.tables import STAGES, TABLES
from edgar_assets.store.tables.acquisition import LISTED, PROFILES
from edgar_assets.store.tables.corpus import PARSE_OUTCOMES, PARSED, RAW
from edgar_assets.store.upkeep import rewrite
from edgar_assets.store.verify import LOST_LOG_ROWS, DamagedFile, damaged_files, damaged_objects


class Repaired(NamedTuple):
    table_files: int
    raw_objects: int


def repair(store: Store) -> Repaired:
    store.claim_storage()
    with store.leases.hold("compaction"):  # which would move the units to other batches
        damaged, absent = damaged_files(store), damaged_objects(store)
        by_batch = defaultdict(list)
        for file in damaged:
            by_batch[file.batch_id].append(file)
        for batch_id, files in by_batch.items():
            if files[0].state == "live":
                _rewrite_without(store, files)
            else:
                store.discard([batch_id])
        _record_absent_objects(store, absent)
        # From the catalog and not from what was just found, so that a repair that was killed is finished.
        losses = {unit.key: unit.lost for unit in store.ledger.losses(RAW)}
        unstated = {key for key, lost in losses.items() if lost != RAW_BYTES} | (_with_lost_bytes(store) - set(losses))
        intake.restate_arrivals(store, sorted(unstated))
    store.publish()
    return Repaired(len(damaged), len(absent))


def _rewrite_without(store: Store, files: Sequence[DamagedFile]) -> None:
    """The batch's other tables stay, and so does whatever was built on it. The catalog can restate the outcomes."""
    stage, batch_id = STAGES[files[0].stage], files[0].batch_id
    instead = {TABLES[file.table]: TABLES[file.table].from_tuples([]) for file in files}
    lost = {file.table for file in files} - {PARSE_OUTCOMES.name}
    if lost:
        _record_lost_rows(store, batch_id, lost)
    with store.catalog.reading() as db:
        held = list(map(unit_of, db.execute(sa.select(units).where(units.c.batch_id == batch_id))))
    if stage is PARSED:
        instead[PARSE_OUTCOMES] = outcome_rows(held)
    if stage in (LISTED, PROFILES):
        _list_again(store, {unit.key.partition("|")[0] for unit in held})
    if rewrite(store, stage, [batch_id], instead) and not stage.unit:
        with store.state.edit(LOST_LOG_ROWS) as rows:
            rows |= {file.table: rows.get(file.table, 0) + file.rows for file in files}


def _record_lost_rows(store: Store, batch_id: str, tables: Collection[str]) -> None:
    """A unit with no digest is built again. A filing's digest must stay, since it tells a revision from a rereading."""
    with store.catalog.writing() as db:
        query = sa.select(units.c.stage, units.c.lost).where(units.c.batch_id == batch_id).distinct()
        for row in db.execute(query).all():
            lost = ", ".join(sorted({*tables, *(row.lost.split(", ") if row.lost else ())}))
            alike = units.update().where(units.c.batch_id == batch_id, units.c.lost.is_not_distinct_from(row.lost))
            digest = units.c.digest if row.stage in (RAW.name, PARSED.name) else None
            db.execute(alike.values(lost=lost, digest=digest))


def _record_absent_objects(store: Store, hashes: Sequence[str]) -> None:
    """A filing keeps the record of each version, which holds what is known of it. Other objects are asked for again."""
    is_filing = (extracts.c.source == intake.SOURCE) & (extracts.c.kind == intake.KIND)
    for some in in_slices(hashes):
        absent = extracts.c.sha256.in_(some)
        with store.catalog.reading() as db:
            found = db.execute(sa.select(extracts.c.kind, extracts.c.key).where(absent)).all()
        with store.state.edit(companyfacts.STATE) as checked_companies:
            for cik in (row.key for row in found if row.kind == COMPANYFACTS_KIND):
                checked_companies.pop(cik, None)
        names = (FILE_NAME.fullmatch(row.key) for row in found if row.kind == histories.KIND)
        _list_again(store, {str(int(name[1])) for name in names if name})
        for sha256 in some:
            for place in store.raw.places:
                place.remove(object_name(sha256))
        with store.catalog.writing() as db:
            db.execute(extracts.update().where(absent, is_filing).values(lost_at=now()))
            db.execute(extracts.delete().where(absent, ~is_filing))


def _with_lost_bytes(store: Store) -> set[str]:
    with store.catalog.reading() as db:
        return set(db.scalars(sa.select(extracts.c.key).where(extracts.c.lost_at.is_not(None))))


def _list_again(store: Store, ciks: Collection[str]) -> None:
    """The next run asks the SEC for these companies' lists, and takes them for new."""
    if not ciks:
        return
    list_checks.forget_checks(store, ciks)
    with store.catalog.writing() as db:
        for some in in_slices(sorted(ciks)):
            db.execute(units.update().where(units.c.stage == LISTED.name, units.c.key.in_(some)).values(digest=None))
