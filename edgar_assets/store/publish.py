"""edgar.duckdb: a small read-only database of views over the Parquet files."""

import json
import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import duckdb

from edgar_assets.store.ledger import digest_of
from edgar_assets.store.snapshot import INSTANT_MACRO, Snapshot, as_of_macro, comments, timestamp
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import RELATIONS

DATABASE = "edgar.duckdb"
DIGESTS = "digests.json"
GENERATIONS = "published"
GENERATION_PREFIX = "edgar-views-"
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


@dataclass(frozen=True)
class Script:
    """The SQL that makes the database, in parts, so that a new generation repeats only those that changed."""

    parts: dict[str, str]  # by relation, and the macros

    @classmethod
    def of(cls, snapshot: Snapshot, as_of: datetime | None = None) -> "Script":
        relations = RELATIONS.values()
        # The views take their time from a macro, so a database as of another time differs in one statement.
        clock = f"create or replace macro known_until() as {timestamp(as_of)}"
        views = {each.name: ";\n".join([snapshot.view(each, "known_until()"), *comments(each)]) for each in relations}
        return cls({"clock": clock, **views, "macros": ";\n".join([INSTANT_MACRO, *map(as_of_macro, relations)])})

    @cached_property
    def digests(self) -> dict[str, str]:
        digests = {name: digest_of(sql) for name, sql in self.parts.items()}
        return digests | {
            "schema": digest_of(duckdb.__version__, [each.columns for each in RELATIONS.values()], *self.parts)
        }

    def generation(self, home: Path) -> Path:
        """Named by its content, which has absolute paths: a moved folder or a new declaration gives a new name."""
        return home / GENERATIONS / (GENERATION_PREFIX + digest_of(self.digests)) / DATABASE


def publish(home: Path, storage: Storage, script: Script) -> Path:
    """Swap the link to a new generation. Replacing the file in place would break a process that has it open."""
    path, link = script.generation(home), home / DATABASE
    if not path.exists():
        path.parent.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=GENERATION_PREFIX, dir=path.parent.parent))
        _build(draft, storage, script, link.resolve().parent)
        draft.chmod(0o755)
        shutil.rmtree(path.parent, ignore_errors=True)
        draft.rename(path.parent)
    previous = link.resolve()
    if previous != path:
        new_link = link.with_name(f".{DATABASE}.new")
        new_link.unlink(missing_ok=True)
        new_link.symlink_to(path.relative_to(home))
        new_link.replace(link)
        for folder in path.parent.parent.glob(f"{GENERATION_PREFIX}*"):
            if folder in (path.parent, previous.parent):
                folder.touch()
            elif folder.stat().st_mtime < time.time() - GENERATION_GRACE_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
    return path


def open_private(home: Path, storage: Storage, script: Script) -> duckdb.DuckDBPyConnection:
    """The same database for one reader. An in-memory one could not be made read-only."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _build(Path(folder), storage, script, (home / DATABASE).resolve().parent)
        return open_duckdb(storage, Path(folder, DATABASE), read_only=True)


def _build(folder: Path, storage: Storage, script: Script, previous: Path) -> None:
    done = {}
    with suppress(FileNotFoundError, json.JSONDecodeError):
        digests = json.loads((previous / DIGESTS).read_text())
        if digests["schema"] == script.digests["schema"]:
            shutil.copyfile(previous / DATABASE, folder / DATABASE)
            done = digests
    changed = [sql for name, sql in script.parts.items() if done.get(name) != script.digests[name]]
    with open_duckdb(storage, folder / DATABASE) as db:
        db.execute(";\n".join(["begin", *changed, "commit", "checkpoint"]))
    (folder / DATABASE).chmod(0o444)
    (folder / DIGESTS).write_text(json.dumps(script.digests))
