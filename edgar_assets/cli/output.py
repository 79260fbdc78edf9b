"""How commands print rows: as a table for people, or as CSV or JSON for programs."""

import csv
import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import date, time
from decimal import Decimal
from functools import wraps
from itertools import count
from typing import Any, TypeVar, cast

import click

from edgar_assets.clock import instant
from edgar_assets.spreadsheet import as_text
from edgar_assets.undated import count_undated, undated_note

_CELL_WIDTH = 80
_NAMES_SHOWN = 3
_DATE_OPTIONS = ("as_of", "from_date", "to_date")

Command = TypeVar("Command", bound=Callable[..., Any])


def format_option_of(*formats: str, **attributes: Any) -> Callable[[Command], Command]:
    return click.option("--format", "output_format", type=click.Choice(formats, case_sensitive=False), **attributes)


format_option = format_option_of("table", "csv", "json", default="table", help="JSON is one array of objects.")


def as_of_option(command: Command) -> Command:
    """Adds --as-of. Given that or a date filter, the command ends by saying how many undated filings it left out."""

    @wraps(command)
    def with_note(**options: Any) -> Any:
        dates = [options[name] for name in _DATE_OPTIONS if options.get(name)]
        note = _undated_note(dates) if dates else None
        try:
            return command(**options)
        finally:  # also after "no such filing", which it may explain
            if note:
                print_note(note)

    text = "Show only what was known then. A bare date is the end of that Eastern day."
    return cast(Command, click.option("--as-of", metavar="TIME", help=text)(with_note))


def _undated_note(dates: Sequence[str]) -> str | None:
    from edgar_assets.store import Store

    for text in dates:
        instant(text)  # a bad date gets its error alone
    with Store() as store:
        return undated_note(count_undated(store))


def progress_bars() -> AbstractContextManager[None]:
    """Shows the progress of long steps on standard error, if that is a terminal."""
    from rich.console import Console

    from edgar_assets.pipeline.progress import display

    return display(Console(stderr=True))


def first_few(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def print_note(note: str) -> None:
    """On standard error, and after the rows where both streams go to one place."""
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    click.echo(printable(note), err=True)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], output_format: str = "table") -> None:
    {"table": _print_table, "csv": _print_csv, "json": _print_json}[output_format](columns, rows)


def printable(text: str) -> str:
    """Text from a filing on one line, with nothing in it that a terminal would obey."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def to_json(value: Any) -> str:
    """Unlike `json.dumps`, this writes a Decimal as a number with all its digits."""
    match value:
        case float() | Decimal() if not math.isfinite(value):
            return "null"
        case Decimal():
            return _digits(value)
        case dict():
            return "{" + ", ".join(f"{json.dumps(str(key))}: {to_json(item)}" for key, item in value.items()) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(to_json, value)) + "]"
        case None | bool() | int() | float():
            return json.dumps(value)
    return json.dumps(_text(value), ensure_ascii=False)


def distinct_names(columns: Sequence[str]) -> list[str]:
    """A join can repeat a name, and an object would silently keep only the last of its values."""
    names: list[str] = []
    for name in columns:
        numbered = (f"{name}_{n}" for n in count(1))
        names.append(next(each for each in numbered if each not in [*columns, *names]) if name in names else name)
    return names


def print_json_array(objects: Iterable[str]) -> None:
    opening = "["
    for text in objects:
        sys.stdout.write(opening + text)
        opening = ",\n "
    print("[]" if opening == "[" else "]")


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    names = distinct_names(columns)
    print_json_array(to_json(dict(zip(names, row, strict=True))) for row in rows)


def _print_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text, columns))
    writer.writerows([as_text(value) if isinstance(value, str) else _text(value) for value in row] for row in rows)


def _print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    values = list(rows)
    lines = [list(columns), *([_cell(value) for value in row] for row in values)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(isinstance(row[at], int | float | Decimal) for row in values) for at in range(len(columns))]
    lines.insert(1, ["─" * width for width in widths])
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        print("  ".join(cell.rjust(width) if right else cell.ljust(width) for cell, width, right in cells).rstrip())


def _cell(value: Any) -> str:
    whole = _text(value)
    text = printable(whole[: 4 * _CELL_WIDTH])
    return text if len(text) <= _CELL_WIDTH and len(whole) <= 4 * _CELL_WIDTH else text[: _CELL_WIDTH - 1] + "…"


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case Decimal():
            return _digits(value)
        case date() | time():
            return value.isoformat()
        case bool() | dict() | list() | tuple():
            return to_json(value)
        case bytes():
            return value.hex()
    return str(value)


def _digits(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
