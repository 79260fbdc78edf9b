"""A query's whole result as CSV or JSON. DuckDB makes the text, many times faster than Python could."""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from duckdb.sqltypes import DuckDBPyType

from edgar_assets.cli.output import distinct_names, print_json_array, print_rows
from edgar_assets.spreadsheet import as_text_sql
from edgar_assets.store.snapshot import literal

_NESTED = ("list", "array", "struct", "tuple", "map")
_NEVER_QUOTED = ("boolean", "integer", "bigint", "double", "decimal", "date", "timestamp with time zone")
_ROWS_PER_BATCH = 2048


def print_json(db: DuckDBPyConnection, query: str) -> None:
    result = _relation(db, query)
    objects = result.project(
        _json_object(zip(distinct_names(result.columns), _columns(result), result.types, strict=True))
    )
    print_json_array(chain.from_iterable(_batches(db, objects)))


def print_csv(db: DuckDBPyConnection, query: str) -> None:
    result = _relation(db, query)
    columns = _columns(result)
    cells = result.project(
        ", ".join(f"{_csv_cell(*each)}::varchar" for each in zip(columns, result.types, strict=True))
    )
    line = "concat(" + ", ',', ".join(map(_csv_quoted, columns, result.types)) + ")"
    # Readers skip a blank line, and so would lose a row whose only value is NULL.
    batches = _batches(db, cells.project(f"""coalesce(nullif({line}, ''), '""') || chr(10)"""))
    first = next(batches, [])  # a query that fails at once prints no header
    print_rows(distinct_names(result.columns), [], "csv")
    sys.stdout.writelines(map("".join, chain([first], batches)))


def _relation(db: DuckDBPyConnection, query: str) -> DuckDBPyRelation:
    """Without a closing semicolon and comment, on which DuckDB cannot build another query."""
    text = query.encode()  # the tokens' offsets count bytes
    for start, kind in reversed(duckdb.tokenize(query)):
        if kind != duckdb.token_type.comment and text[start : start + 1] != b";":
            break
        text = text[:start]
    return db.sql(text.decode())


def _batches(db: DuckDBPyConnection, texts: DuckDBPyRelation) -> Iterator[list[str]]:
    """As the query makes them. `iter_rows` and `write_csv` would finish it before a pipe saw anything."""
    db.execute(texts.sql_query())
    while rows := db.fetchmany(_ROWS_PER_BATCH):
        yield [text for (text,) in rows]


def _csv_quoted(text: str, kind: DuckDBPyType) -> str:
    if kind.id in _NEVER_QUOTED:
        return text
    in_quotes = f"""'"' || replace({text}, '"', '""') || '"'"""
    return rf"""if({text} = '' or regexp_matches({text}, '[",\r\n]'), {in_quotes}, {text})"""


def _columns(result: DuckDBPyRelation) -> list[str]:
    """By position, since names can repeat."""
    return [f"#{number}" for number in range(1, len(result.columns) + 1)]


def _csv_cell(value: str, kind: DuckDBPyType) -> str:
    if kind.id in _NESTED:
        return f"nullif({_json(value, kind)}, 'null')"
    return as_text_sql(f"{value}::varchar") if kind.id in ("varchar", "enum") else _scalar(value, kind)


def _json(value: str, kind: DuckDBPyType) -> str:
    """DuckDB's own `to_json` would write NaN, which is not JSON, and pad a decimal with zeros."""
    parts: dict[str, Any] = dict(kind.children) if kind.id in _NESTED else {}
    match kind.id:
        case "decimal":
            text = _scalar(value, kind)
        case "float" | "double":
            text = f"if(isfinite({value}), {value}::varchar, null)"
        case "list" | "array":
            text = _json_container("[]", value, _json("part", parts["child"]))
        case "map":
            entry = "to_json(part['key']::varchar) || ': ' || " + _json("part['value']", parts["value"])
            text = _json_container("{}", f"map_entries({value})", entry)
        case "tuple":
            members: list[tuple[str, Any]] = kind.children
            values = ", ', ', ".join(_json(f"({value})[{at}]", part) for at, (_, part) in enumerate(members, 1))
            text = f"if({value} is null, null, concat('[', {values}, ']'))"
        case "struct":
            fields = ((name, f"({value})[{literal(name)}]", field) for name, field in parts.items())
            text = f"if({value} is null, null, {_json_object(fields)})"
        case _:
            text = f"to_json({_scalar(value, kind)})::varchar"
    return f"coalesce({text}, 'null')"


def _json_object(fields: Iterable[tuple[str, str, DuckDBPyType]]) -> str:
    pairs = [f"{literal(json.dumps(name) + ': ')}, {_json(value, kind)}" for name, value, kind in fields]
    return "concat('{', " + ", ', ', ".join(pairs) + ", '}')"


def _json_container(brackets: str, values: str, part: str) -> str:
    return f"'{brackets[0]}' || array_to_string(list_transform({values}, lambda part: {part}), ', ') || '{brackets[1]}'"


def _scalar(value: str, kind: DuckDBPyType) -> str:
    if kind.id == "decimal":
        scale = dict(kind.children)["scale"]
        digits = f"{value}::decimal(38, {scale})::varchar"  # a narrower type may leave out the 0 of 0.5
        return f"rtrim(rtrim({digits}, '0'), '.')" if scale else digits
    if kind.id == "timestamp with time zone":  # UTC spares the slow calendar library
        utc = f"replace(make_timestamp(epoch_us({value}))::varchar, ' ', 'T') || '+00:00'"
        zoned = rf"regexp_replace(replace({value}::varchar, ' ', 'T'), '[+-]\d\d$', '\0:00')"
        return f"if(current_setting('TimeZone') = 'UTC' and isfinite({value}), {utc}, {zoned})"
    if kind.id.startswith("timestamp"):
        return f"replace({value}::varchar, ' ', 'T')"
    return f"lower(hex({value}))" if kind.id == "blob" else value
