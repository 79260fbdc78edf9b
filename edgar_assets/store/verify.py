"""A full check of the store: every file against its hash, the declared keys and references, and recorded losses."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import sqlalchemy as sa

from edgar_assets.store.catalog import batches, extracts, files, in_slices
from edgar_assets.store.integrity import row_problems
from edgar_assets.store.raw import object_name
from edgar_assets.store.snapshot import file_name
from edgar_assets.store.store import Store
from edgar_assets.store.tables import RELATIONS, STAGES
from edgar_assets.store.tables.acquisition import INDEX_LISTED, PROFILES, SCOPES, UNIVERSES
from edgar_assets.store.tables.corpus import PARSED, RAW

LOST_LOG_ROWS = "lost_log_rows"  # in the shared state: how many, by table

_REPAIR = "restore a backup, or run `edgar-assets status --repair` and then "
# These keep what a source said at one time, which it will not say again.
HISTORIES = {PROFILES, SCOPES, INDEX_LISTED, UNIVERSES}


class Problem(NamedTuple):
    found: str
    repair: str


class DamagedFile(NamedTuple):
    batch_id: str
    stage: str
    state: str
    table: str
    rows: int
    sha256: str

    @property
    def name(self) -> str:
        return file_name(self.table, self.batch_id)


def verify(store: Store) -> list[Problem]:
    problems = [
        Problem(f"{store.storage.address(file.name)} is missing or damaged.", _REPAIR + "`edgar-assets reprocess`.")
        for file in damaged_files(store)
    ]
    if not problems:  # tables with a damaged file cannot be queried
        with store.reading("") as db:
            broken = [found for relation in RELATIONS.values() for found in row_problems(store, db, relation)]
        problems += [Problem(f"{found}.", "run `edgar-assets reprocess --all`.") for found in broken]
    if absent := damaged_objects(store):
        example = store.storage.address(object_name(absent[0]))
        found = f"{len(absent):,} raw object(s) are missing or damaged, such as {example}."
        problems.append(Problem(found, _REPAIR + "`run` or `ingest` again."))
    return problems + lost_rows(store)


def lost_rows(store: Store) -> list[Problem]:
    """What a repair has recorded that leaves a table incomplete until a run makes it good."""
    cure = "restore a backup, or run `edgar-assets reprocess`; what has no raw bytes needs `run` or `ingest` again."
    return [Problem(found, cure) for found in _lost_rows(store, in_histories=False)]


def known_losses(store: Store) -> list[str]:
    """What a repair has recorded that leaves the tables sound, or that only a backup can give back."""
    log_rows = store.state.get(LOST_LOG_ROWS).items()
    of_logs = [f"{table} has lost {rows:,} row(s) to damage." for table, rows in log_rows]
    notes = [f"{found} Only a backup has the past ones." for found in (*_lost_rows(store, in_histories=True), *of_logs)]
    forgotten = list(store.ledger.units(RAW, state="retired"))  # by a repair in format 1
    if without_bytes := len(store.ledger.losses(RAW)) + len(store.ledger.units(PARSED, forgotten, state="done")):
        notes.append(f"{without_bytes:,} filing(s) keep their rows, but have no raw bytes until `run` or `ingest`.")
    return notes


def damaged_files(store: Store) -> list[DamagedFile]:
    def is_damaged(file: DamagedFile) -> bool:
        if not store.storage.exists(file.name):
            return True
        with store.storage.open(file.name) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() != file.sha256  # type: ignore[arg-type]

    columns = batches.c.id, batches.c.stage, batches.c.state, files.c.table_name, files.c.rows, files.c.sha256
    query = sa.select(*columns).where(batches.c.id == files.c.batch_id, batches.c.state != "retired")
    held = list(map(DamagedFile._make, store.catalog.rows(query)))
    with ThreadPoolExecutor(store.settings.workers) as threads:
        return [file for file, damaged in zip(held, threads.map(is_damaged, held), strict=True) if damaged]


def damaged_objects(store: Store) -> list[str]:
    """The hashes of raw objects that are missing or damaged, and that no repair has recorded as lost."""
    query = sa.select(extracts.c.sha256).where(extracts.c.lost_at.is_(None)).distinct()
    hashes = [row.sha256 for row in store.catalog.rows(query)]
    with ThreadPoolExecutor(store.settings.workers) as threads:
        return [
            sha256
            for some in in_slices(hashes)
            for sha256, intact in zip(some, threads.map(store.raw.is_intact, some), strict=True)
            if not intact
        ]


def _lost_rows(store: Store, *, in_histories: bool) -> Iterator[str]:
    for stage in STAGES.values():
        if stage is not RAW and (stage in HISTORIES) == in_histories:
            lost = store.ledger.losses(stage)
            for tables, count in Counter(unit.lost for unit in lost).items():
                example = next(unit.key for unit in lost if unit.lost == tables)
                yield f"Damage has taken any rows in {tables} of {count:,} {stage.unit}(s), such as {example}."
