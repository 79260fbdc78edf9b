"""Batches: one immutable Parquet file for each table that a stage fills."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import IO, TYPE_CHECKING, Any, TypeAlias
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.errors import DeclarationError, FilingError, StoreError
from edgar_assets.store.catalog import UNMERGED, batches, files
from edgar_assets.store.ledger import Unit, digest_of
from edgar_assets.store.schema import Stage, Table, column_list, scratch_database
from edgar_assets.store.snapshot import file_name
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import LAYERS, TABLES

if TYPE_CHECKING:
    import polars as pl

GROUP_BYTES = 4 << 20  # reading one filing decodes a whole row group
ABANDONED_AFTER = timedelta(days=1)  # clean-up takes a file this old that the catalog does not name

Rows: TypeAlias = "Mapping[Table, pa.Table | pl.DataFrame]"


@dataclass(frozen=True)
class WrittenBatch:
    id: str
    stage: Stage
    files: list[dict[str, Any]]
    units: list[dict[str, Any]]
    started_at: datetime

    def register(self, db: sa.Connection, state: str) -> None:
        if now() - self.started_at > ABANDONED_AFTER / 2:
            raise StoreError("This run was suspended for so long that its files may be gone. Run it again.")
        staged_units = self.units if state in UNMERGED else None
        row = {"id": self.id, "stage": self.stage.name, "state": state, "staged_units": staged_units}
        db.execute(batches.insert().values(**row, changed_at=now()))
        if self.files:
            db.execute(files.insert(), self.files)


def write_batch(storage: Storage, stage: Stage, units: Sequence[Unit], rows: Rows) -> WrittenBatch:
    """Write the files. No reader sees them until the merge takes the batch."""
    batch_id, started_at, written = uuid4().hex, now(), []
    hashes: dict[str, dict[str, int]] = defaultdict(dict)  # by unit and table
    for table, frame in rows.items():
        if not len(frame):
            continue
        data = _conformed(table, frame)
        if table in LAYERS.get("Plugins", ()) and len(data.group_by(list(table.key)).aggregate([])) < len(data):
            raise FilingError(f"Its rows are refused: two rows of {table.name} have the same {', '.join(table.key)}.")
        if stage.unit:
            for key, row_hash in _hashes_by_unit(table, data):
                hashes[key][table.name] = row_hash
            data = data.sort_by(stage.unit)  # lets a reader skip row groups
        written.append(write_file(storage, batch_id, table, [data]))
    keys = {unit.key for unit in units}
    if len(keys) < len(units) or not hashes.keys() <= keys:
        raise DeclarationError(
            f"The stage {stage.name} gave rows whose {stage.unit} is not in its batch, or a unit twice."
        )
    offered = [
        asdict(unit) | {"has_rows": unit.key in hashes, "output": _output(unit, hashes.get(unit.key, {}))}
        for unit in units
    ]
    return WrittenBatch(batch_id, stage, written, offered, started_at)


def check_tables(stages: Collection[Stage], rows: Rows) -> None:
    """Rows of a table that is not registered would be stored where no reader could see them."""
    if not isinstance(rows, Mapping) or not all(isinstance(table, Table) for table in rows):
        raise DeclarationError(f"The stage {next(iter(stages)).name} must give its rows as {{TABLE: frame}}.")
    for table in rows:
        if TABLES.get(table.name) is not table:
            raise DeclarationError(f"The table {table.name} is not registered. See docs/extending.md.")
        if table.stage not in stages:
            raise DeclarationError(f"{table.name} is not a table of {' or '.join(stage.name for stage in stages)}.")


def without_units(rows: Rows, keys: Sequence[str]) -> Rows:
    tables = {table: _conformed(table, frame) for table, frame in rows.items() if len(frame)}
    return {
        table: data.filter(~pc.field(table.stage.unit).cast(pa.string()).isin(keys)) for table, data in tables.items()
    }


def _conformed(table: Table, frame: "pa.Table | pl.DataFrame") -> pa.Table:
    if not isinstance(frame, pa.Table) and not hasattr(frame, "to_arrow"):
        raise DeclarationError(
            f"The rows of {table.name} must be a Polars frame or an Arrow table. See `Table.from_dicts`."
        )
    data = frame if isinstance(frame, pa.Table) else frame.to_arrow()
    if missing := [name for name in table.column_names if name not in data.column_names]:
        raise DeclarationError(f"The rows given for {table.name} lack the column {', '.join(missing)}.")
    return data.select(table.column_names).cast(table.arrow_schema)


def _hashes_by_unit(table: Table, data: pa.Table) -> list[tuple[str, int]]:
    """A sum of the rows' hashes, so that neither their order nor the rest of the batch plays a part."""
    columns = column_list(name for name in table.column_names if name not in table.provenance)
    with scratch_database().cursor() as db:
        return db.from_arrow(data).aggregate(f"{table.stage.unit}::varchar, sum(hash(hash({columns})))").fetchall()


def _output(unit: Unit, hashes: Mapping[str, int]) -> str:
    return digest_of(unit.state, unit.company, unit.output, sorted(hashes.items()))


def write_file(storage: Storage, batch_id: str, table: Table, parts: Iterable[pa.Table]) -> dict[str, Any]:
    """Returns the file's row for the catalog."""
    rows = 0
    with storage.create(file_name(table.name, batch_id)) as file:
        sink = _HashingSink(file)
        with pq.ParquetWriter(sink, table.arrow_schema, compression="zstd") as writer:
            for part in parts:
                fitting = len(part) * GROUP_BYTES // max(part.nbytes, 1)
                writer.write_table(part, row_group_size=max(1, min(table.rows_per_group, fitting)))
                rows += len(part)
    return {
        "batch_id": batch_id,
        "table_name": table.name,
        "columns": ",".join(table.column_names),
        "rows": rows,
        "bytes": sink.size,
        "sha256": sink.hash.hexdigest(),
    }


class _HashingSink:
    """Hashes a file as it is written, which saves reading it back from S3."""

    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.hash, self.size = file, hashlib.sha256(), 0

    def write(self, data: bytes) -> None:
        self.hash.update(data)
        self.size += self.file.write(data)
