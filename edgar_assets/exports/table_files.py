"""Writes one table of a snapshot. The bytes depend on the rows alone, not on how the store happens to hold them."""

from contextlib import ExitStack
from pathlib import Path
from typing import IO

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from edgar_assets.exports.row_groups import row_groups
from edgar_assets.spreadsheet import as_text_sql
from edgar_assets.store.schema import Column, Relation
from edgar_assets.store.snapshot import literal

# Excel's cells end at 32,767 UTF-16 units. It reads the rest as new rows, where any line may pass for a formula.
MAX_CELL_CHARACTERS = 32_000
CUT_MARK = " [CUT: the Parquet file has the rest]"


def write_table(db: duckdb.DuckDBPyConnection, relation: Relation, folder: Path, *, csv: bool) -> int:
    """NAME.parquet, and on request NAME.csv, in the order of the key. Returns the number of rows."""
    rows = 0
    with ExitStack() as stack:
        path = folder / f"{relation.name}.parquet"
        parquet = stack.enter_context(pq.ParquetWriter(path, relation.arrow_schema, compression="zstd"))
        sheet = stack.enter_context(path.with_suffix(".csv").open("wb")) if csv else None
        if sheet:  # without the mark, Excel reads UTF-8 as something else
            sheet.write(f"{','.join(relation.column_names)}\n".encode("utf-8-sig"))
        for group in row_groups(db, relation, folder):
            parquet.write_table(group, row_group_size=len(group))
            rows += len(group)
            if sheet:
                _append_csv(db, relation, group, sheet)
    return rows


def _append_csv(db: duckdb.DuckDBPyConnection, relation: Relation, group: pa.Table, file: IO[bytes]) -> None:
    with db.cursor() as own:  # a second query on `db` would end the one being read
        frame = own.from_arrow(group).project(", ".join(map(_cell, relation.columns))).pl()
    frame.write_csv(file, include_header=False, quote_style="non_numeric")


def _cell(column: Column) -> str:
    name = f'"{column.name}"'
    if column.type.endswith("]") or column.type.startswith(("STRUCT", "MAP")):
        text = f"to_json({name})::varchar"
    elif column.type == "VARCHAR":
        text = as_text_sql(name)
    else:
        return name
    cut = f"left({text}, {MAX_CELL_CHARACTERS}) || {literal(CUT_MARK)}"
    return f"if(length({text}) > {MAX_CELL_CHARACTERS}, {cut}, {text}) as {name}"
