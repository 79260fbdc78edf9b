"""A snapshot: the dataset at one commit, as plain files that may be passed on."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import sqlalchemy as sa

from edgar_assets.clock import Moment, instant
from edgar_assets.errors import InputError, StoreError
from edgar_assets.exports import manifest
from edgar_assets.exports.attribution import attribution
from edgar_assets.exports.dictionary import data_dictionary
from edgar_assets.exports.folders import draft_folder, move_files, sha256_of
from edgar_assets.exports.manifest import File, Manifest
from edgar_assets.exports.table_files import write_table
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import Store, publish
from edgar_assets.store.catalog import units
from edgar_assets.store.schema import Relation, Table
from edgar_assets.store.snapshot import Snapshot
from edgar_assets.store.tables import RELATIONS, needed_by, stages_under, tables_of
from edgar_assets.store.tables.enrichment import may_leave
from edgar_assets.store.tables.enrichment.series import FRED
from edgar_assets.store.verify import HISTORIES

# These tell how and when this store came by its data, and so differ between stores that hold the same. The text of an
# error can also quote a local path or a contact address. A test fails for each new text column until it is judged.
LOCAL_TABLES = {"changes", "fetch_outcomes", "index_listings", "scopes", "ticker_changes", "universe_members"}
LOCAL_COLUMNS = {
    "parse_outcomes": {"reason"},
    "coverage": {"reason", "origin"},
    "listings": {"feed_time"},
    "tickers": {"first_seen", "ended_by"},
    "extracted_sections": {"cached_windows", "input_tokens", "output_tokens", "cost_usd"},
}
# DuckDB works on disk past its limit. It gets a higher one only for a table or view that fails under the lower.
MEMORY_LIMITS = tuple(f"{96 << doublings}MB" for doublings in range(9))


def save_snapshot(store: Store, out: Path | None = None, **contents: Any) -> tuple[Path, Manifest]:
    """`write_snapshot` into `out`, or else into a folder under HOME/snapshots that is named after its id."""
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder. Name a new one.")
    with draft_folder(out or store.home / manifest.FOLDER) as draft:
        written = write_snapshot(store, draft, **contents)
        folder = out or written.folder_in(store.home)
        move_files(draft, folder, last=manifest.FILE_NAME)
    return folder, written


def write_snapshot(
    store: Store, folder: Path, *, as_of: Moment | None = None, csv: bool = False, tables: Collection[str] = ()
) -> Manifest:
    """Fill an empty folder with the named tables, or with all."""
    relations, moment = exported(tables), None if as_of is None else instant(as_of)
    stale = _stale_units(store, relations)
    snapshot, processors = _at_one_commit(store, relations)
    rows = {}
    with _connected(snapshot, moment, folder) as db, progress("Writing tables", len(relations)) as advance:
        for relation in relations:
            rows[relation.name] = _write_within_memory(db, relation, folder, csv)
            advance(1)
        sources = attribution(db, is_demo=store.is_demo)
    (folder / "ATTRIBUTION.md").write_bytes(sources.encode())
    (folder / "data_dictionary.md").write_bytes(data_dictionary(relations).encode())
    files = {
        path.name: File(sha256=sha256_of(path), bytes=path.stat().st_size, rows=rows.get(path.stem))
        for path in sorted(folder.iterdir())
    }
    code = {package: version(package) for package in ("edgar-assets", "pyarrow")}
    written = Manifest(
        format="edgar-assets snapshot 1",
        id=manifest.id_of(files),
        as_of=moment,
        code=code,
        processors=processors,
        stale=stale,
        files=files,
    )
    (folder / manifest.FILE_NAME).write_bytes(f"{written.model_dump_json(indent=2)}\n".encode())
    return written


def exported(names: Collection[str] = ()) -> list[Relation]:
    """The declarations as a snapshot has them."""
    available = [name for name in RELATIONS if name not in LOCAL_TABLES]
    if unknown := set(names) - set(available):
        raise InputError(f"A snapshot has no table {', '.join(sorted(unknown))}. It has: {', '.join(available)}.")
    return [
        replace(each, columns=tuple(c for c in each.columns if c.name not in LOCAL_COLUMNS.get(each.name, ())))
        for each in (RELATIONS[name] for name in available if name in names or not names)
    ]


def _stale_units(store: Store, relations: list[Relation]) -> dict[str, int]:
    """By stage. A table that has lost rows is refused, since no one who is given the snapshot could tell."""
    tables = [each for each in needed_by(" ".join(each.name for each in relations)) if isinstance(each, Table)]
    stages = {table.stage for table in tables}
    lost = {name for stage in stages - HISTORIES for unit in store.ledger.losses(stage) for name in unit.lost_tables}
    if damaged := sorted(lost & {table.name for table in tables}):
        raise StoreError(f"No snapshot was made, since {damaged[0]} has lost rows. See `edgar-assets status --verify`.")
    counts = {stage.name: len(store.ledger.stale_units(stage)) for stage in stages if stage.inputs}
    return {name: count for name, count in sorted(counts.items()) if count}


def _at_one_commit(store: Store, relations: list[Relation]) -> tuple[Snapshot, dict[str, list[str]]]:
    """The files to read, and the versions that made them. Uncleared series are cut here, below every view."""
    stages = {stage.name for stage in stages_under(*relations)} - {FRED.name}
    with store.catalog.reading() as db:
        snapshot = Snapshot.take(db, store.storage, RELATIONS.values())
        series: Iterable[str] = db.scalars(sa.select(units.c.key).where(units.c.stage == FRED.name))
        cleared = [series_id for series_id in series if may_leave("fred", series_id, store.settings)]
        snapshot.narrow(db, tables_of(FRED), units.c.key, cleared)
        shown = units.c.stage.in_(stages) | ((units.c.stage == FRED.name) & units.c.key.in_(cleared))
        query = sa.select(units.c.stage, units.c.version).where(shown, units.c.state == "done", units.c.version != "")
        processors: dict[str, list[str]] = {}
        for stage, made_by in sorted(db.execute(query.distinct())):
            processors.setdefault(str(stage), []).append(str(made_by))
    return snapshot, processors


@contextmanager
def _connected(snapshot: Snapshot, as_of: datetime | None, folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with draft_folder(folder) as spill, publish.open_duckdb(snapshot.storage) as db:
        # Threads would add up floats in an order of their own, and each would want memory.
        db.execute("set threads = 1; set enable_external_file_cache = false; set temp_directory = ?", [str(spill)])
        db.execute("set allocator_flush_threshold = '8MB'; set allocator_bulk_deallocation_flush_threshold = '8MB'")
        try:
            for statement in snapshot.views(RELATIONS.values(), as_of):
                db.execute(statement)
            yield db
        except (duckdb.IOException, duckdb.InvalidInputException, OSError) as error:
            raise StoreError(
                f"No snapshot was made: {error} `edgar-assets status --verify` checks the files."
            ) from error


def _write_within_memory(db: duckdb.DuckDBPyConnection, relation: Relation, folder: Path, csv: bool) -> int:
    for limit in MEMORY_LIMITS:
        pa.default_memory_pool().release_unused()  # or what the last table freed would add to this one's peak
        db.execute("set memory_limit = ?", [limit])
        try:
            return write_table(db, relation, folder, csv=csv)
        except (duckdb.OutOfMemoryException, OSError) as error:  # Arrow's reader passes DuckDB's errors on as OSError
            if "Out of Memory" not in str(error):
                raise
    raise StoreError(f"There is not enough memory or disk to sort {relation.name}.")
