"""A query's whole result as CSV or JSON. DuckDB makes the text, many times faster than Python could."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation
from duckdb.sqltypes import DuckDBPyType

from edgar_assets.cli.output import distinct_names, print_json_array
from edgar_assets.spreadsheet import as_text, as_text_sql
from edgar_assets.store.snapshot import literal

_NESTED = ("list", "array", "struct", "map")


def print_json(result: DuckDBPyRelation) -> None:
    objects = result.project(_object(zip(distinct_names(result.columns), _columns(result), result.types, strict=True)))
    print_json_array(text for (text,) in objects.iter_rows())


def print_csv(result: DuckDBPyRelation) -> None:
    names = ('"' + as_text(name).replace('"', '""') + '"' for name in distinct_names(result.columns))
    cells = map(_cell, _columns(result), result.types)
    sheet = result.project(", ".join(f"{cell} as {name}" for cell, name in zip(cells, names, strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.csv")
        sheet.write_csv(str(path))
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


def _columns(result: DuckDBPyRelation) -> list[str]:
    """By position, since names can repeat."""
    return [f"#{number}" for number in range(1, len(result.columns) + 1)]


def _cell(value: str, kind: DuckDBPyType) -> str:
    if kind.id in _NESTED:
        return f"nullif({_json(value, kind)}, 'null')"
    return as_text_sql(f"{value}::varchar") if kind.id in ("varchar", "enum") else _plain(value, kind)


def _json(value: str, kind: DuckDBPyType) -> str:
    """DuckDB's own `to_json` would write NaN, which is not JSON, and pad a decimal with zeros."""
    parts: dict[str, Any] = dict(kind.children) if kind.id in _NESTED else {}
    match kind.id:
        case "decimal":
            text = _plain(value, kind)
        case "float" | "double":
            text = f"if(isfinite({value}), {value}::varchar, null)"
        case "list" | "array":
            text = _joined("[]", value, _json("part", parts["child"]))
        case "map":
            entry = "to_json(part['key']::varchar) || ': ' || " + _json("part['value']", parts["value"])
            text = _joined("{}", f"map_entries({value})", entry)
        case "struct" if all(parts):  # the fields of `row(1, 2)` have no names
            fields = ((name, f"({value})[{literal(name)}]", field) for name, field in parts.items())
            text = f"if({value} is null, null, {_object(fields)})"
        case _:
            text = f"to_json({_plain(value, kind)})::varchar"
    return f"coalesce({text}, 'null')"


def _object(fields: Iterable[tuple[str, str, DuckDBPyType]]) -> str:
    pairs = [f"{literal(json.dumps(name) + ': ')}, {_json(value, kind)}" for name, value, kind in fields]
    return "concat('{', " + ", ', ', ".join(pairs) + ", '}')"


def _joined(brackets: str, values: str, part: str) -> str:
    return f"'{brackets[0]}' || array_to_string(list_transform({values}, lambda part: {part}), ', ') || '{brackets[1]}'"


def _plain(value: str, kind: DuckDBPyType) -> str:
    if kind.id == "decimal":
        scale = dict(kind.children)["scale"]
        digits = f"{value}::decimal(38, {scale})::varchar"  # a narrower type may leave out the 0 of 0.5
        return f"rtrim(rtrim({digits}, '0'), '.')" if scale else digits
    if kind.id == "timestamp with time zone":  # as UTC, which spares the slow calendar library
        utc = f"replace(make_timestamp(epoch_us({value}))::varchar, ' ', 'T') || '+00:00'"
        return f"if(isfinite({value}), {utc}, {value}::varchar)"
    if kind.id.startswith("timestamp"):
        return f"replace({value}::varchar, ' ', 'T')"
    return f"lower(hex({value}))" if kind.id == "blob" else value
