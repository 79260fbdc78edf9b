"""Find a table's header rows. A table that prints a new header half way down is split into two panels."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from edgar_assets.filings.drafts import CENTRED, EMPHASIS
from edgar_assets.filings.tables.rows import Cell, Row

_MOST_HEADER_ROWS = 10
_MOST_INHERITED = 60
_LONGEST_PLAIN = 60  # longer underlined text beside a plain label is a link, as in a list of exhibits
_LONGEST_HEADING = 250
_FIGURE = re.compile(
    r"(?!(?:19|20)\d\d(?![\d,.%]))(?:[A-Z.]{0,4}[$€£¥])?[-–—−+( $]*"
    r"(?:\.?\d[\d,.]*+[ )%x¢]*+(?:\(\w{1,2}\)|\*+|pts|bps|\d\d?)?|[-–—]{1,3} ?%?)"
).fullmatch
_AMOUNT = re.compile(r"[$€£¥]|\d,\d{3}|\d\.\d|^[-–—]+$").search
_YEAR = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)").search
_PERIOD = re.compile(
    r"(?>(?:(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+|fiscal|fy|years?|quarters?|months?|weeks?|q[1-4]"
    r"|ended|ending|as|of|at|the|for|first|second|third|fourth|three|six|nine|twelve|and|to|vs|thereafter|after|total"
    r"|change|increase|decrease|percent|amount|\d{1,4}+|\(\w\))(?![a-z])|[-–—/,.%$()' ])+)",
    re.I,
).fullmatch
# An exhibit's number, an Item or a signature opens a row of the body, however it is styled.
_BODY_ROW_START = re.compile(r"\d{1,3}\.\d[\w.()*†+#]*$|(?i:item \d|/s/)").match
_PAGE = re.compile(r"\d{1,3}").fullmatch
_TITLE = re.compile(r"[A-Z]\D{7}").match
_SMALL_MARK = re.compile(r"\(?\d\d?[,)]?|[-–—]+|[^\d]+").fullmatch
_SCALE = re.compile(r"\b(?:thousands|millions|billions|000s)\b", re.I).search


class Panel(NamedTuple):
    captions: list[Row]
    header: list[Row]
    body: list[Row]
    stub_end: int  # the column after the row labels


def split_panels(rows: list[Row]) -> Iterator[Panel]:
    edge = min(row[0].left for row in rows)
    figures_at = _first_row_with_figures(rows[: 3 * _MOST_HEADER_ROWS], edge + 1)
    stub_end = _stub_end(rows[figures_at or 0 :], edge)
    for row in rows[: figures_at or 0]:
        _move_date_out_of_stub(row, stub_end)
    count = _header_length(rows, stub_end, figures_at)
    first = 0
    while first < count and len(rows[first]) == 1 and rows[first][0].left < stub_end < rows[first][0].right:
        first += 1
    captions, header = rows[:first], rows[first:count]
    start = at = count
    while figures_at is not None and (at := at + 1) < len(rows):
        head, tail = rows[at][0], rows[at][-1]
        # Nearly every row is plain data, so a cheap test of its end cells comes before the full one.
        stands_out = head.left >= stub_end or head.lead_in or head.text[0] == "(" or len(tail.text) == 4
        if stands_out and (end := _repeated_header_end(rows, at, stub_end)):
            yield Panel(captions, header, rows[start:at], stub_end)
            captions, header = [], _inherit_column_names(header, rows[at:end], stub_end)
            start = at = end
    yield Panel(captions, header, rows[start:], stub_end)


def _move_date_out_of_stub(row: Row, stub_end: int) -> None:
    """The first of several dates may be set flush right in a cell that reaches back over the row labels."""
    first = row[0]
    reaches_back = len(row) > 1 and first.left < stub_end < first.right - 1
    if reaches_back and all(_YEAR(cell.text[-4:]) and _PERIOD(cell.text) for cell in row):
        first.left = stub_end


def _first_row_with_figures(rows: list[Row], stub_end: int) -> int | None:
    for at, row in enumerate(rows):
        if _has_figures(row, stub_end):
            # The "31," of a date that is broken over three rows, or a column's number, stands above the years.
            is_plain = row[0].left >= stub_end and all(_SMALL_MARK(cell.text) for cell in row)
            if not (is_plain and any(_are_years(below) for below in rows[at + 1 : at + 3])):
                return at
    return None


def _are_years(cells: list[Cell]) -> bool:
    return len(cells) > 1 and all(len(cell.text) == 4 and _YEAR(cell.text) for cell in cells)


def _stub_end(rows: list[Row], edge: int) -> int:
    labelled = (row for row in rows[:_MOST_HEADER_ROWS] if len(row) > 1 and row[0].left <= edge + 2)
    label = next((row[0] for row in labelled if row[0].left == edge or not _FIGURE(row[0].text)), None)
    return label.right if label else edge + 1


def _values(row: Row, stub_end: int) -> Row:
    return row[1:] if row[0].left < stub_end else row


def _has_figures(row: Row, stub_end: int) -> bool:
    values = _values(row, stub_end)
    if not any(_FIGURE(cell.text) for cell in values):
        return False
    if len(values) in (2, 3) and _PAGE(values[-1].text) and _TITLE(values[-2].text):  # an indented line of contents
        return True
    # Small emphasised numbers with no label head their columns: Level 1, 2 and 3, or +10% and -10%.
    return len(values) < len(row) or any(not cell.lead_in or _AMOUNT(cell.text) for cell in values)


def _are_emphasised(cells: list[Cell]) -> bool:
    return all(cell.style & (EMPHASIS | CENTRED) for cell in cells)


def _header_length(rows: list[Row], stub_end: int, figures_at: int | None) -> int:
    count = first_count = 0
    labelled_width = 0  # how many headings the widest header row with a label has
    for at, row in enumerate(rows[: _MOST_HEADER_ROWS if figures_at is None else figures_at]):
        values = _values(row, stub_end)
        if not values:
            continue
        if _BODY_ROW_START(row[0].text) or any(len(cell.text) > _LONGEST_HEADING for cell in values):
            return count
        if len(values) == len(row):
            is_header = figures_at is not None or _are_emphasised(values) or not count
        elif all(cell.lead_in and (row[0].lead_in or len(cell.text) < _LONGEST_PLAIN) for cell in values):
            # A label may wrap over several header rows, but one with an amount in it is data.
            is_header = len(values) > labelled_width or bool(row[0].lead_in and not _AMOUNT(row[0].text))
        elif len(values) <= labelled_width:
            is_header = bool(_SCALE(row[0].text) or (figures_at and _PERIOD(row[0].text) and _are_years(values)))
        elif count and _is_data_under(row, _values(rows[count - 1], stub_end)):
            is_header = False
        else:
            is_near = figures_at is not None and sum(len(below) > 1 for below in rows[at:figures_at]) <= 3
            is_header = _is_plain_header(row, is_above_figures=is_near, at=at)
        if not is_header and not (figures_at and at + 1 < figures_at and _spans_periods(values, rows[at + 1])):
            return count
        count, first_count = at + 1, first_count or at + 1
        if len(values) < len(row):
            labelled_width = max(labelled_width, len(values))
    # If the header never ends, the whole table is emphasised: keep only its first header row.
    return count if figures_at is not None or count < min(len(rows), _MOST_HEADER_ROWS) else first_count % len(rows)


def _is_data_under(row: Row, headings: Row) -> bool:
    """Whether a plain row gives values, such as "5 years" or "None", to columns that have their headings already."""
    values = row[1:]
    if len(values) > len(headings) or any(cell.lead_in or _SCALE(cell.text) for cell in values) or _SCALE(row[0].text):
        return False
    if len({cell.text for cell in headings}) < len(headings) and not any(_AMOUNT(cell.text) for cell in values):
        return False  # the row may be what tells the columns apart
    if all(_YEAR(cell.text) for cell in headings):
        return True
    return all(cell.lead_in for cell in headings) and not any(_YEAR(cell.text) for cell in values)


def _spans_periods(values: Row, below: Row) -> bool:
    """Whether a row stands over a wider one that names several periods."""
    periods = [cell for cell in below[1:] if len(cell.text) < 30 and _YEAR(cell.text)]
    return len(below) > len(values) + 1 and len(periods) > 1


def _is_plain_header(row: Row, is_above_figures: bool, at: int) -> bool:
    """Whether a row with a label and no emphasis is a header row."""
    label, *values = row
    if any(_SCALE(cell.text) and len(cell.text) < 80 and not _AMOUNT(cell.text.lstrip("($")) for cell in row):
        return True
    if all(len(cell.text) < 60 and _PERIOD(cell.text) for cell in values):
        return is_above_figures and (len(values) > 1 or len(values[0].text) == 4 or at > 0)
    are_names = not any(cell.text[0].isdigit() and not _YEAR(cell.text) for cell in values)
    if is_above_figures and len(values) > 2 and not any(_AMOUNT(cell.text) for cell in row):
        return _are_emphasised(values) or (are_names and (len(label.text) == 4 or not label.text[0].isdigit()))
    if label.text[0].isdigit() or any(len(cell.text) > 80 for cell in values):
        return False
    return _are_emphasised(row) or (is_above_figures and len(values) > 1 and are_names)


def _repeated_header_end(rows: list[Row], start: int, stub_end: int) -> int:
    """Where the header that starts at this row ends, or 0 if the row is data. It must name a period."""
    end, names_period = 0, False
    for at in range(start, min(start + _MOST_HEADER_ROWS, len(rows))):
        row = rows[at]
        values = _values(row, stub_end)
        if not values:
            if at == start:
                return 0
            continue
        if _has_figures(row, stub_end):
            return end if names_period else 0
        is_header = (
            len(values) == len(row)
            or _SCALE(row[0].text)
            or (_are_years(values) and _PERIOD(row[0].text))
            or (row[0].lead_in and all(cell.lead_in for cell in values))
            or (len(values) > 1 and all(cell.lead_in and len(cell.text) == 4 for cell in values))
        )
        if not is_header or any(len(cell.text) > 120 for cell in values):
            return 0
        end, names_period = at + 1, names_period or any(_YEAR(cell.text) for cell in row)
    return 0


def _inherit_column_names(old: list[Row], new: list[Row], stub_end: int) -> list[Row]:
    """A new header that only names another period keeps the column names of the old one."""
    width = max(len(_values(row, stub_end)) for row in new)
    names = [row for row in old if len(_values(row, stub_end)) > width and not any(_YEAR(cell.text) for cell in row)]
    return new + names if sum(map(len, names)) <= _MOST_INHERITED else new
