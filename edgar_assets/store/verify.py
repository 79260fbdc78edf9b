"""A full check of the store, and the repair of what can be rebuilt."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import sqlalchemy as sa

from edgar_assets.store.catalog import batches, extracts, files, in_slices, units
from edgar_assets.store.integrity import key_problems, names_needed, reference_problems
from edgar_assets.store.merge import Merge, retire_batches
from edgar_assets.store.raw import object_name
from edgar_assets.store.snapshot import file_name
from edgar_assets.store.store import Store
from edgar_assets.store.tables import RELATIONS, STAGES
from edgar_assets.store.tables.corpus import RAW

_REPAIR = "restore a backup, or run `edgar-assets status --repair` and then "


class Problem(NamedTuple):
    found: str
    repair: str


class _File(NamedTuple):
    stage: str
    batch_id: str
    name: str
    sha256: str


def verify(store: Store) -> list[Problem]:
    problems = [
        Problem(f"{store.storage.address(file.name)} is missing or damaged.", _REPAIR + "`edgar-assets reprocess`.")
        for file in _damaged_files(store)
    ]
    # Tables with a damaged file cannot be queried.
    problems = problems or [
        Problem(f"{found}.", "run `edgar-assets reprocess --all`.") for found in _broken_rows(store)
    ]
    if lost := _damaged_objects(store):
        example = store.storage.address(object_name(lost[0]))
        found = f"{len(lost):,} raw object(s) are missing or damaged, such as {example}."
        problems.append(Problem(found, _REPAIR + "`run` or `ingest` again."))
    return problems


def repair(store: Store) -> int:
    """Forget what is damaged, so that the next run fetches or builds it again. Returns how many files that was."""
    store.claim_storage()
    damaged, lost = _damaged_files(store), _damaged_objects(store)
    with store.catalog.committing() as (db, seq):
        merge = Merge(db, seq, store.storage)
        for file in damaged:
            keys: Sequence[str] = db.scalars(sa.select(units.c.key).where(units.c.batch_id == file.batch_id)).all()
            merge.retire(STAGES[file.stage], keys, dependants=file.stage != RAW.name)
            retire_batches(db, [file.batch_id])
        for some in in_slices(lost):
            forgotten: Sequence[str] = db.scalars(
                extracts.delete().where(extracts.c.sha256.in_(some)).returning(extracts.c.key)
            ).all()
            merge.retire(RAW, forgotten, dependants=False)  # the rows that were read from them are sound
    for sha256 in lost:
        for place in store.raw.places:
            place.remove(object_name(sha256))
    store.publish()
    return len(damaged) + len(lost)


def _damaged_files(store: Store) -> list[_File]:
    def is_damaged(file: _File) -> bool:
        if not store.storage.exists(file.name):
            return True
        with store.storage.open(file.name) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() != file.sha256  # type: ignore[arg-type]

    query = sa.select(batches.c.stage, files).join_from(files, batches, batches.c.id == files.c.batch_id)
    with store.catalog.reading() as db:
        rows = db.execute(query.where(batches.c.state != "retired"))
        held = [_File(row.stage, row.batch_id, file_name(row.table_name, row.batch_id), row.sha256) for row in rows]
    with ThreadPoolExecutor(store.settings.workers) as threads:
        return [file for file, damaged in zip(held, threads.map(is_damaged, held), strict=True) if damaged]


def _damaged_objects(store: Store) -> list[str]:
    with store.catalog.reading() as db:
        hashes: Sequence[str] = db.scalars(sa.select(extracts.c.sha256).distinct()).all()
    with ThreadPoolExecutor(store.settings.workers) as threads:
        return [
            sha256
            for some in in_slices(hashes)
            for sha256, intact in zip(some, threads.map(store.raw.is_intact, some), strict=True)
            if not intact
        ]


def _broken_rows(store: Store) -> Iterator[str]:
    for relation in RELATIONS.values():
        with store.reading(names_needed(relation)) as db:
            yield from key_problems(db, relation)
            yield from reference_problems(db, relation)
