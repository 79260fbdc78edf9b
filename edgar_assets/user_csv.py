"""Reads a CSV file as people really save it: any separator or letter case, with titles, empty rows and local dates."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path

from dateutil import parser as date_parser

from edgar_assets.errors import FilingError, InputError
from edgar_assets.filings.encoding import decode_text, decompress

MAX_BYTES = 1 << 30
SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADER = 50

_BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "null", "none"}
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})\b")
_TWO_DEFAULTS = (datetime(1904, 1, 1), datetime(1908, 3, 3))  # noqa: DTZ001


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The trimmed cell; empty if the file has no such column."""
        return self.cells.get(column, "")

    def given(self, column: str) -> str | None:
        """The cell, or None if it is one of the ways in which R, pandas and spreadsheets write a missing value."""
        return None if self[column].lower() in _BLANKS else self[column]


@dataclass(frozen=True)
class Sheet:
    name: str
    title: Sequence[Sequence[str]]  # the rows above the header
    columns: Collection[str]  # the wanted ones that the file has
    rows: Sequence[Row]

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.name}, line {row.line}: {problem}")

    def dates(self, column: str, *, day_first: bool | None = None) -> list[date | None]:
        """One for each row. The column as a whole decides whether 03/04/2024 has the day first."""
        if day_first is None:
            day_first = self._is_day_first(column)
        known: dict[str, date | None] = {}
        for row in self.rows:
            if (text := row[column]) not in known:
                try:
                    known[text] = parse_date(text, day_first=day_first) if row.given(column) else None
                except ValueError:
                    raise self.error(row, f"{column} {text!r} is not a date. Write it as 2024-12-31.") from None
        return [known[row[column]] for row in self.rows]

    def numbers(self, column: str, *, decimal_mark: str | None = None) -> list[Decimal | None]:
        """One for each row. The column as a whole decides whether 1,234 has a decimal comma."""
        marks = [decimal_mark] if decimal_mark else [".", ","]
        readings: list[list[Decimal | None]] = []
        failures = []
        for mark in marks:
            values: list[Decimal | None] = []
            for row in self.rows:
                try:
                    values.append(_number(row[column], mark) if row.given(column) else None)
                except ValueError:
                    failures.append(row)
                    break
            else:
                readings.append(values)
        if not readings:
            row = max(failures, key=lambda row: row.line)
            raise self.error(row, f"{column} {row[column]!r} is not a number written like the others.")
        for row, one, other in zip(self.rows, readings[0], readings[-1], strict=True):
            if one != other:
                raise self.error(row, f"{column} {row[column]!r} could be {one} or {other}. State the decimal mark.")
        return readings[0]

    def _is_day_first(self, column: str) -> bool:
        dated = [(row, int(m[1]), int(m[3])) for row in self.rows if (m := _YEAR_LAST.match(row[column]))]
        if any(first > 12 for _, first, _ in dated):
            return True
        if any(second > 12 for _, _, second in dated):
            return False
        for row, first, second in dated:
            if first != second:
                raise self.error(row, f"{column} {row[column]!r} could be day or month first. Write it as 2024-12-31.")
        return False


def read_sheet(
    source: Path | bytes,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Collection[str] = (),
    name: str | None = None,
) -> Sheet:
    """Read the `columns`, each given with its other spellings. Headings match whatever their case and spacing."""
    name = name or (source.name if isinstance(source, Path) else "The file")
    sheet = find_sheet(read_text(source, name), columns, name)
    missing = [column for column in required if not sheet or column not in sheet.columns]
    if missing or not sheet:
        raise InputError(f"{name} needs a header row with the column {' and '.join(missing) or ' or '.join(columns)}.")
    return sheet


def read_text(source: Path | bytes, name: str) -> str:
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        data = decompress(source, MAX_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except FilingError as error:
        raise InputError(f"Cannot read {name}. {error}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{name} is a workbook or an archive. Save it as CSV.")
    return decode_text(data).lstrip("\ufeff").rstrip("\x1a")


def find_sheet(text: str, columns: Mapping[str, Sequence[str]], name: str) -> Sheet | None:
    """The table under the row that names most of the columns; None if no row near the top names any."""
    headings = {_heading_key(each): column for column, others in columns.items() for each in (*others, column)}
    best, separator, header_at = (0, 0), "", 0
    for each in SEPARATORS:
        try:
            for at, (_, cells) in enumerate(islice(_records(text, each, name), ROWS_ABOVE_HEADER)):
                score = len({headings.get(_heading_key(cell)) for cell in cells} - {None}), sum(map(bool, cells))
                if score[0] and score > best:
                    best, separator, header_at = score, each, at
        except InputError:
            continue  # a wrong separator can leave a quote open
    if not separator:
        return None
    records = _records(text, separator, name)
    *title, header = (cells for _, cells in islice(records, header_at + 1))
    names = [headings.get(_heading_key(cell)) for cell in header]
    folded = [_heading_key(cell) for cell in header]
    # Where a file has two spellings of one column, the one listed first is meant.
    positions = {
        column: next(folded.index(spelling) for spelling in map(_heading_key, (column, *others)) if spelling in folded)
        for column, others in columns.items()
        if column in names
    }
    first_column, first_at = next(iter(positions.items()))
    rows = []
    for line, cells in records:
        cells += [""] * (len(header) - len(cells))
        is_header = headings.get(_heading_key(cells[first_at])) == first_column and all(
            headings.get(_heading_key(cells[at])) == column for column, at in positions.items()
        )
        if not is_header:
            rows.append(Row(line, {column: cells[at] for column, at in positions.items()}))
    return Sheet(name, title, positions.keys(), rows)


def parse_date(text: str, *, day_first: bool = False) -> date:
    """Raises ValueError unless the text gives a year, a month and a day."""
    year_last = _YEAR_LAST.match(text)
    try:
        days = {
            date_parser.parse(text, default=default, dayfirst=day_first and bool(year_last), ignoretz=True).date()
            for default in _TWO_DEFAULTS
        }
    except OverflowError:
        raise ValueError(text) from None
    day = days.pop()
    # The parser would rather swap day and month than fail.
    if days or (year_last and day.day != int(year_last[1 if day_first else 3])):
        raise ValueError(text)
    return day


def _records(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            if any(cells := [_trimmed(cell) for cell in record]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}. Is a quote left open?") from None


def _trimmed(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b")
    # Spreadsheets keep leading zeros by writing ="0000320193".
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def _number(text: str, decimal_mark: str) -> Decimal:
    digits = re.sub(r"[\s$€£¥'’]", "", text).replace("−", "-")
    if digits.startswith("(") and digits.endswith(")"):
        digits = "-" + digits[1:-1]
    group = "," if decimal_mark == "." else "."
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d*)"
    if not re.fullmatch(rf"[+-]?(?=[.,]?\d){whole}(?:[{decimal_mark}]\d*)?(?:[eE][+-]?\d{{1,3}})?", digits):
        raise ValueError(text)
    return Decimal(digits.replace(group, "").replace(",", "."))
