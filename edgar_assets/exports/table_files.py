"""Writes one table of a snapshot. The bytes depend on the rows alone, not on how the store happens to hold them."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from edgar_assets.spreadsheet import FORMULA_START, PLAIN_NUMBER
from edgar_assets.store.schema import Column, Relation
from edgar_assets.store.snapshot import literal

GROUP_BYTES = 16 << 20
# A batch from DuckDB is held whole, so it is short where a row can be a whole document.
_SHORT_BATCH, _LONG_BATCH = 64, 8192


def write_table(db: duckdb.DuckDBPyConnection, relation: Relation, folder: Path, *, csv: bool) -> int:
    """NAME.parquet, and on request NAME.csv, in the order of the key. Returns the number of rows."""
    rows = 0
    with ExitStack() as stack:
        path = folder / f"{relation.name}.parquet"
        parquet = stack.enter_context(pq.ParquetWriter(path, relation.arrow_schema, compression="zstd"))
        sheet = stack.enter_context(path.with_suffix(".csv").open("wb")) if csv else None
        if sheet:  # without the mark, Excel reads UTF-8 as something else
            sheet.write(f"{','.join(relation.column_names)}\n".encode("utf-8-sig"))
        for group in _row_groups(db, relation):
            parquet.write_table(group, row_group_size=len(group))
            rows += len(group)
            if sheet:
                _append_csv(db, relation, group, sheet)
    return rows


def _row_groups(db: duckdb.DuckDBPyConnection, relation: Relation) -> Iterator[pa.Table]:
    """A group is the rows that start within the same GROUP_BYTES, wherever DuckDB's batches end."""
    columns, key = (", ".join(f'"{name}"' for name in names) for names in (relation.column_names, relation.key))
    size = " + ".join(map(_size, relation.columns))
    query = db.sql(f"select {columns}, ({size})::bigint as _size from {relation.name} order by {key}")
    has_long_rows = getattr(relation, "rows_per_group", _LONG_BATCH) < 1024
    held: list[pa.RecordBatch] = []
    offset = group = 0
    for batch in query.to_arrow_reader(_SHORT_BATCH if has_long_rows else _LONG_BATCH):
        sizes = batch["_size"].to_numpy()
        groups = (offset + sizes.cumsum() - sizes) // GROUP_BYTES
        offset += int(sizes.sum())
        for number, start, count in zip(*np.unique(groups, return_index=True, return_counts=True), strict=True):
            if number != group:
                yield _joined(held, relation)
                held, group = [], number
            held.append(batch.slice(start, count))
    if held:
        yield _joined(held, relation)


def _joined(batches: list[pa.RecordBatch], relation: Relation) -> pa.Table:
    """In one piece, since Parquet's pages would otherwise end where the pieces do."""
    return pa.Table.from_batches(batches).select(relation.column_names).cast(relation.arrow_schema).combine_chunks()


def _size(column: Column) -> str:
    if column.type == "VARCHAR":
        return f'4 + coalesce(strlen("{column.name}"), 0)'
    return f'4 + 8 * coalesce(len("{column.name}"), 0)' if column.type.endswith("[]") else "8"


def _append_csv(db: duckdb.DuckDBPyConnection, relation: Relation, group: pa.Table, file: IO[bytes]) -> None:
    with db.cursor() as own:  # a second query on `db` would end the one being read
        frame = own.from_arrow(group).project(", ".join(map(_cell, relation.columns))).pl()
    # Quoting all text also keeps it whole where a spreadsheet splits at semicolons.
    frame.write_csv(file, include_header=False, quote_style="non_numeric")


def _cell(column: Column) -> str:
    name = f'"{column.name}"'
    if column.type.endswith("]") or column.type.startswith(("STRUCT", "MAP")):
        return f"to_json({name})::varchar as {name}"
    if column.type == "VARCHAR":
        is_formula = f"regexp_matches({name}, {literal(FORMULA_START)})"
        is_number = f"regexp_matches({name}, {literal(PLAIN_NUMBER)})"
        return f"if({is_formula} and not {is_number}, '''' || {name}, {name}) as {name}"
    return name
