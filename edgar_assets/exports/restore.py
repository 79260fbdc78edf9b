"""Restores a backup. Everything is unpacked beside the store and verified before the store is touched."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa

from edgar_assets.errors import InputError, StoreError
from edgar_assets.exports import archive, manifest
from edgar_assets.exports.archive import DamagedArchiveError
from edgar_assets.exports.catalog_copy import copy_catalog, open_catalog, raw_objects, refuse_if_in_use
from edgar_assets.exports.folders import draft_folder, move_files
from edgar_assets.pipeline.progress import progress
from edgar_assets.settings import Settings
from edgar_assets.store import Store, publish
from edgar_assets.store.catalog import FORMAT_VERSION, Catalog, extracts, files, units
from edgar_assets.store.raw import RawObjects, object_name
from edgar_assets.store.snapshot import FOLDER as TABLES
from edgar_assets.store.snapshot import file_name
from edgar_assets.store.storage import Storage
from edgar_assets.store.store import CATALOG_FILE, OWNER_FILE

_TABLE_FILE = re.compile(rf"{TABLES}/(\w+)/(\w+)\.parquet")
_SHA256 = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class Restored:
    folder: Path
    holds: archive.Holds
    raw_absent: int = 0  # objects that the catalog records, and whose bytes neither the backup nor the store has
    set_aside: Path | None = None  # the catalog that was there, if it was damaged


def restore_backup(path: Path, settings: Settings, *, replace: bool = False) -> Restored:
    """Into the folder, catalog and storage that the settings name."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    with file, archive.reading(file) as (header, members):
        refuse = _refuse_if_in_use if replace else _refuse_if_occupied
        if header.holds == "store":
            refuse(settings)
        with draft_folder(settings.home) as draft:
            _unpack_listed(header, members, draft)
            if header.holds == "snapshot":
                return _restore_snapshot(members, draft, settings, replace)
            with open_catalog(draft / archive.CATALOG) as catalog:
                _unpack_recorded(catalog, members, draft)
                refuse(settings)  # unpacking takes long enough for a run to have begun
                return _install(catalog, draft, settings)


def _refuse_if_occupied(settings: Settings) -> None:
    storage = Storage(settings.storage_url or settings.home)
    if storage.exists(TABLES):
        place = storage.root
    elif _catalog_has_rows(settings):
        place = "The catalog"
    elif (database := settings.home / publish.DATABASE).is_file() and not database.is_symlink():
        place = str(settings.home)
    else:
        return
    raise InputError(
        f"{place} already holds a dataset, or part of one. Restore somewhere else, or add --force to replace it."
    )


def _refuse_if_in_use(settings: Settings) -> None:
    address = _catalog_address(settings)
    if (isinstance(address, str) or address.exists()) and not _is_damaged(address):
        with open_catalog(address) as catalog:
            if catalog.format_version():
                with catalog.reading() as db:
                    refuse_if_in_use(db)


def _catalog_has_rows(settings: Settings) -> bool:
    address = _catalog_address(settings)
    if isinstance(address, Path) and not address.exists():
        return False
    if _is_damaged(address):
        return True
    with open_catalog(address) as catalog, catalog.reading() as db:
        present = (table for table in (units, extracts) if sa.inspect(db).has_table(table.name))
        return any(db.scalar(sa.select(sa.exists().select_from(table))) for table in present)


def _catalog_address(settings: Settings) -> str | Path:
    return settings.catalog_url.get_secret_value() if settings.catalog_url else settings.home / CATALOG_FILE


def _is_damaged(address: str | Path) -> bool:
    """Only the data folder's own file is judged. A server that cannot be used is an error."""
    if isinstance(address, str) or not address.exists():
        return False
    try:
        with open_catalog(address) as catalog, catalog.reading() as db:
            return bool(db.scalar(sa.text("pragma quick_check(1)")) != "ok")
    except StoreError as error:
        if "malformed" in str(error) or "not a database" in str(error):  # a full disk or a lock is no damage
            return True
        raise


def _unpack_listed(header: archive.Header, members: Iterator[archive.Member], draft: Path) -> None:
    """The files whose hashes are in the header, which come first."""
    if (archive.CATALOG if header.holds == "store" else manifest.FILE_NAME) not in header.sha256:
        raise DamagedArchiveError("its header lists no catalog or manifest")
    for name, sha256 in header.sha256.items():
        member = next(members, None)
        if not member or member.name != name or "/" in name:
            raise DamagedArchiveError(f"{name!r} is missing")
        if member.save(draft) != sha256:
            raise DamagedArchiveError(f"{name} does not match its hash")


def _restore_snapshot(members: Iterator[archive.Member], draft: Path, settings: Settings, replace: bool) -> Restored:
    if extra := next(members, None):
        raise DamagedArchiveError(f"{extra.name} does not belong in it")
    described = manifest.read_manifest((draft / manifest.FILE_NAME).read_bytes())
    if not described:
        raise DamagedArchiveError(f"its {manifest.FILE_NAME} cannot be read")
    folder = described.folder_in(settings.home)
    if folder.exists() and not replace:
        raise InputError(f"{folder} exists. Add --force to replace its files.")
    move_files(draft, folder, last=manifest.FILE_NAME)
    return Restored(folder, "snapshot")


def _unpack_recorded(catalog: Catalog, members: Iterator[archive.Member], draft: Path) -> None:
    """The table files and raw objects, each checked against the catalog."""
    version = catalog.format_version()
    if not version:
        raise DamagedArchiveError("its catalog is empty")
    if version > FORMAT_VERSION:
        raise InputError(f"The backup is in format {version}, and this edgar-assets reads up to {FORMAT_VERSION}.")
    if version < FORMAT_VERSION:
        catalog.migrate()
    with catalog.reading() as db, progress("Verifying the backup", None) as advance:
        if not all(map(_SHA256.fullmatch, raw_objects(db))):
            raise DamagedArchiveError("its catalog names a raw object wrongly")
        raw, tables_saved = RawObjects((Storage(draft),)), 0
        for member in members:
            if (draft / member.name).exists():
                raise DamagedArchiveError(f"it has {member.name} twice")
            if named := _TABLE_FILE.fullmatch(member.name):
                query = sa.select(files).where(files.c.table_name == named[1], files.c.batch_id == named[2])
                row = db.execute(query).first()
                is_intact = row and row.bytes == member.size and member.save(draft) == row.sha256
                tables_saved += 1
            else:
                sha256 = Path(member.name).stem
                is_recorded = db.scalar(sa.select(sa.exists().where(extracts.c.sha256 == sha256)))
                is_expected = is_recorded and member.name == object_name(sha256)
                is_intact = is_expected and member.save(draft) and raw.is_intact(sha256)
            if not is_intact:
                raise DamagedArchiveError(f"{member.name} does not match the catalog")
            advance(1)
        if missing := db.execute(sa.select(sa.func.count()).select_from(files)).scalar_one() - tables_saved:
            raise DamagedArchiveError(f"it lacks {missing} of its table files")


def _install(backup: Catalog, draft: Path, settings: Settings) -> Restored:
    """Files first and the catalog last, so that a restore that is killed leaves the old dataset, or none."""
    storage, address = Storage(settings.storage_url or settings.home), _catalog_address(settings)
    raw, absent = RawObjects((Storage(settings.home), storage)), 0
    with backup.reading() as db:
        for row in db.execute(sa.select(files)):
            _move(draft, file_name(row.table_name, row.batch_id), storage)
        for sha256 in raw_objects(db):
            if (draft / object_name(sha256)).exists():
                _move(draft, object_name(sha256), storage)
            elif not raw.locations(sha256):
                absent += 1
    set_aside = _set_aside(Path(address)) if _is_damaged(address) else None
    with open_catalog(address) as catalog:
        if catalog.format_version() > FORMAT_VERSION:
            raise StoreError("The catalog that is there was made by a newer edgar-assets, so it was not replaced.")
        copy_catalog(backup, catalog)
    storage.remove(OWNER_FILE)
    with Store(settings) as store:
        store.claim_storage()
        store.publish()
    return Restored(settings.home, "store", absent, set_aside)


def _set_aside(catalog: Path) -> Path:
    """Some of it may yet be recovered."""
    mark = f"unreadable-{uuid4().hex[:8]}-"
    for part in list(catalog.parent.glob(f"{catalog.name}*")):
        part.rename(part.with_name(mark + part.name))
    return catalog.with_name(mark + catalog.name)


def _move(draft: Path, name: str, storage: Storage) -> None:
    if storage.root == str(draft.parent):
        (draft.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(draft.parent / name)
    else:
        with (draft / name).open("rb") as source, storage.create(name) as file:
            shutil.copyfileobj(source, file, archive.PIECE)
