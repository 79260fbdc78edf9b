"""edgar.duckdb: a small read-only database of views over the Parquet files."""

import hashlib
import shutil
import tempfile
import time
from datetime import datetime
from pathlib import Path

import duckdb

from edgar_assets.store.snapshot import INSTANT_MACRO, Snapshot, as_of_macro, comments
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import RELATIONS

DATABASE = "edgar.duckdb"
GENERATIONS = "published"
GENERATION_GRACE_SECONDS = 60  # covers a reader between following the link and opening the file


def open_duckdb(storage: Storage, path: Path | None = None, *, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    """A connection that can read the store's files, and that downloads no extension."""
    db = duckdb.connect(path or ":memory:", read_only=read_only)
    db.execute("set autoinstall_known_extensions = false; set global TimeZone = 'UTC'")
    allow_reading(db, storage)
    return db


def allow_reading(db: duckdb.DuckDBPyConnection, storage: Storage) -> None:
    if not storage.is_local and not db.filesystem_is_registered(storage.root.split("://")[0]):
        db.register_filesystem(storage.filesystem)


def script(snapshot: Snapshot, as_of: datetime | None = None) -> str:
    relations = RELATIONS.values()
    described = (comment for relation in relations for comment in comments(relation))
    return ";\n".join([*snapshot.views(relations, as_of), *described, INSTANT_MACRO, *map(as_of_macro, relations)])


def generation(home: Path, sql: str) -> Path:
    """Named by its content, which includes absolute paths: a moved folder or a new declaration gives a new name."""
    return home / GENERATIONS / hashlib.sha256(sql.encode()).hexdigest()[:20] / DATABASE


def publish(home: Path, storage: Storage, sql: str) -> Path:
    """Swap the link to a new generation. Replacing the file in place would break a process that has it open."""
    path, link = generation(home, sql), home / DATABASE
    if not path.exists():
        path.parent.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=path.parent.parent))
        _build(draft / DATABASE, storage, sql)
        draft.chmod(0o755)
        shutil.rmtree(path.parent, ignore_errors=True)
        draft.rename(path.parent)
    previous = link.resolve()
    if previous != path:
        new_link = link.with_name(f".{DATABASE}.new")
        new_link.unlink(missing_ok=True)
        new_link.symlink_to(path.relative_to(home))
        new_link.replace(link)
        for folder in path.parent.parent.iterdir():
            if folder in (path.parent, previous.parent):
                folder.touch()
            elif folder.stat().st_mtime < time.time() - GENERATION_GRACE_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
    return path


def open_private(storage: Storage, sql: str) -> duckdb.DuckDBPyConnection:
    """The same database for one reader. An in-memory one could not be made read-only."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _build(Path(folder, DATABASE), storage, sql)
        return open_duckdb(storage, Path(folder, DATABASE), read_only=True)


def _build(path: Path, storage: Storage, sql: str) -> None:
    with open_duckdb(storage, path) as db:
        db.execute(f"begin; {sql}; commit")
    path.chmod(0o444)
