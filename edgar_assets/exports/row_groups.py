"""A table's rows in the order of its key, in groups that depend on the rows alone, with memory that stays flat."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from edgar_assets.exports.folders import draft_folder
from edgar_assets.store.schema import Column, Relation, Table, column_list

GROUP_BYTES = 16 << 20
PIECE_BYTES = 256 << 10
BATCH_ROWS, LONG_BATCH_ROWS = 8192, 64


def row_groups(db: duckdb.DuckDBPyConnection, relation: Relation, scratch: Path) -> Iterator[pa.Table]:
    size = " + ".join(map(_size, relation.columns))
    rows = f"select {column_list(relation.column_names)}, ({size})::bigint as _size from {relation.name}"
    if isinstance(relation, Table) and relation.rows_per_group < Table.rows_per_group:
        groups = _sorted_by_pointer(db, rows, relation.key, scratch)
    else:
        batches = db.sql(f"{rows} order by {column_list(relation.key)}").to_arrow_reader(BATCH_ROWS)
        groups = _regrouped(batches, GROUP_BYTES)
    for group in groups:
        # In one piece, since Parquet's pages would otherwise end where the pieces do.
        yield group.select(relation.column_names).cast(relation.arrow_schema).combine_chunks()


def _sorted_by_pointer(
    db: duckdb.DuckDBPyConnection, rows: str, key: tuple[str, ...], scratch: Path
) -> Iterator[pa.Table]:
    """For long text, of which DuckDB's sort holds too many rows at once. The rows wait on disk, and their keys sort.

    A filing's rows lie together both on disk and in the result, so a group reads few pieces that it does not need.
    """
    batches = db.sql(rows).to_arrow_reader(LONG_BATCH_ROWS)
    with draft_folder(scratch) as folder:
        _spill(batches, key, folder / "rows", folder / "keys")
        with pa.OSFile(str(folder / "rows")) as file, pa.OSFile(str(folder / "keys")) as keys:
            pieces = pa.ipc.open_file(file)
            pointers = db.from_arrow(pa.ipc.open_stream(keys)).order(column_list(key)).to_arrow_reader(BATCH_ROWS)
            for group in _regrouped(pointers, GROUP_BYTES):
                piece, row = group["_piece"].to_numpy(), group["_row"].to_numpy()
                fetched = [pieces.get_batch(number).take(row[piece == number]) for number in np.unique(piece)]
                yield pa.Table.from_batches(fetched).take(piece.argsort(kind="stable").argsort())


def _spill(batches: pa.RecordBatchReader, key: tuple[str, ...], rows_path: Path, keys_path: Path) -> None:
    """Write the rows in small pieces, and each row's key with its place."""
    narrow = [*key, "_size"]
    schema = pa.schema([*map(batches.schema.field, narrow), ("_piece", pa.int64()), ("_row", pa.int64())])
    with (
        pa.ipc.new_file(str(rows_path), batches.schema) as rows,
        pa.ipc.new_stream(str(keys_path), schema) as keys,
    ):
        for number, piece in enumerate(_regrouped(batches, PIECE_BYTES)):
            rows.write_batch(pa.concat_batches(piece.to_batches()))
            places = [np.full(len(piece), number), np.arange(len(piece))]
            keys.write_table(pa.table([*piece.select(narrow).columns, *places], schema=schema))


def _regrouped(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[pa.Table]:
    """A group is the rows that start within the same `size` bytes, wherever the batches end."""
    held: list[pa.RecordBatch] = []
    offset = current = 0
    for batch in batches:
        sizes = batch["_size"].to_numpy()
        groups = (offset + sizes.cumsum() - sizes) // size
        offset += int(sizes.sum())
        for number, start, count in zip(*np.unique(groups, return_index=True, return_counts=True), strict=True):
            if number != current:
                yield pa.Table.from_batches(held)
                held, current = [], number
            held.append(batch.slice(start, count))
    if held:
        yield pa.Table.from_batches(held)


def _size(column: Column) -> str:
    if column.type == "VARCHAR":
        return f'4 + coalesce(strlen("{column.name}"), 0)'
    return f'4 + 8 * coalesce(len("{column.name}"), 0)' if column.type.endswith("[]") else "8"
