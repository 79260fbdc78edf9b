"""Writes a backup: the catalog at one commit, and the files that it names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.errors import InputError, StoreError
from edgar_assets.exports import archive
from edgar_assets.exports.catalog_copy import copy_catalog, open_catalog, raw_objects
from edgar_assets.exports.folders import draft_folder, sha256_of
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import Store
from edgar_assets.store.catalog import extracts, files
from edgar_assets.store.raw import object_name
from edgar_assets.store.snapshot import file_name
from edgar_assets.store.storage import Storage

FOLDER = "backups"

# Every run reads these to learn what to fetch, so without them a restored store could not go on.
_IS_A_LIST = extracts.c.kind.in_(["tickers", "submissions", "daily_index", "holdings"])


@dataclass
class Backup:
    path: Path
    files: int = 0
    raw_objects: int = 0
    raw_left_out: int = 0  # wanted, but missing or damaged in the store


def write_backup(store: Store, out: Path | None = None, *, with_raw: bool = False, replace: bool = False) -> Backup:
    """Runs may go on meanwhile: files never change, and those that a commit retires stay for the grace period."""
    backup = Backup(_destination(store, out, replace))
    with draft_folder(backup.path.parent) as draft:
        with open_catalog(draft / archive.CATALOG) as copy:
            copy_catalog(store.catalog, copy)
        with (
            _archive_of(draft, "store", backup) as writer,
            open_catalog(draft / archive.CATALOG) as copy,
            copy.reading() as db,
        ):
            _add_tables(store, db, writer, backup)
            _add_raw_objects(store, raw_objects(db) if with_raw else raw_objects(db, _IS_A_LIST), writer, backup)
    return backup


def write_clean_backup(store: Store, out: Path | None = None, *, replace: bool = False) -> Backup:
    """An archive of just a snapshot."""
    from edgar_assets.exports.snapshot import write_snapshot

    backup = Backup(_destination(store, out, replace))
    with draft_folder(backup.path.parent) as draft:
        write_snapshot(store, draft)
        with _archive_of(draft, "snapshot", backup):
            return backup


def _destination(store: Store, out: Path | None, replace: bool) -> Path:
    path = out or store.home / FOLDER / f"edgar-assets-{now():%Y%m%d-%H%M%S}.tar.zst"
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'backup.tar.zst'}.")
    if path.exists() and not (replace and path.is_file()):
        raise InputError(f"{path} exists. Name another file, or add --force to replace it.")
    return path


@contextmanager
def _archive_of(folder: Path, holds: archive.Holds, backup: Backup) -> Iterator[archive.Writer]:
    """An archive that opens with a folder's files. It appears whole or not at all."""
    paths = sorted(folder.iterdir())
    header = archive.Header(holds=holds, sha256={path.name: sha256_of(path) for path in paths})
    with Storage(backup.path.parent).create(backup.path.name) as file, archive.writing(file, header) as writer:
        for path in paths:
            with path.open("rb") as source:
                writer.add(path.name, source)
        backup.files += len(paths)
        yield writer


def _add_tables(store: Store, db: sa.Connection, writer: archive.Writer, backup: Backup) -> None:
    with progress("Backing up tables", db.scalar(sa.select(sa.func.count()).select_from(files))) as advance:
        for row in db.execute(sa.select(files)):
            name = file_name(row.table_name, row.batch_id)
            try:
                with store.storage.open(name) as file:
                    is_intact = writer.add(name, file) == row.sha256
            except FileNotFoundError:
                is_intact = False
            if not is_intact:
                raise StoreError(
                    f"{name} is missing or damaged, so no backup was made. "
                    "`edgar-assets status --verify` says how to repair that."
                )
            backup.files += 1
            advance(1)


def _add_raw_objects(store: Store, hashes: Iterator[str], writer: archive.Writer, backup: Backup) -> None:
    with progress("Backing up raw objects", None) as advance:
        for sha256 in hashes:
            if store.raw.is_intact(sha256):
                name = object_name(sha256)
                with next(place for place in store.raw.places if place.exists(name)).open(name) as file:
                    writer.add(name, file)
                backup.raw_objects += 1
            else:
                backup.raw_left_out += 1
            advance(1)
