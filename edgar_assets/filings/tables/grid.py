"""Fit a table's cells into the fewest columns that keep every cell under its own heading."""

from bisect import bisect_left
from dataclasses import dataclass, field

from edgar_assets.filings.tables.headers import Panel
from edgar_assets.filings.tables.rows import Cell, Row

_SPARSEST = 40  # grid positions for each cell with text
_SMALL_GRID = 10_000
_MOST_HEADER_TEXT = 50_000
_DEEPEST_INDENT = 5  # columns


@dataclass(slots=True)
class _Column:
    point: int  # a position of the table's own grid that lies inside each of its cells
    is_filled: bool  # it has cells in the body
    headings: dict[int, Cell] = field(default_factory=dict)  # by header row


def build_grid(panel: Panel) -> list[list[str]] | None:
    """The folded header, then the body. None if the grid would be nearly all blank, which no real table is."""
    spans = {(cell.right, cell.left) for row in panel.body for cell in row}
    filled = _points_inside(spans)
    points = _with_headings(filled, panel.header)
    if len(points) * len(panel.body) > max(_SMALL_GRID, _SPARSEST * sum(map(len, panel.body))):
        return None
    columns = [_Column(point, is_filled=True) for point in points]
    for point in set(points).difference(filled):
        columns[bisect_left(points, point)].is_filled = False
    if not _place_headings(panel, points, columns):
        return None

    column_of = {left: bisect_left(points, left) for _, left in spans}
    body = []
    for row in panel.body:
        line = [""] * len(points)
        for cell in row:
            at = column_of[cell.left]
            line[at] = f"{line[at]} {cell.text}" if line[at] else cell.text
        body.append(line)
    _merge_neighbours(columns, body, panel.stub_end)
    return [[" ".join([cell.text for cell in column.headings.values()]) for column in columns], *body]


def _points_inside(spans: set[tuple[int, int]]) -> list[int]:
    """One position inside every span. The cells of a row never overlap, so each gets its own."""
    points: list[int] = []
    for right, left in sorted(spans):
        if not points or left > points[-1]:
            points.append(right - 1)
    return points


def _with_headings(points: list[int], header: list[Row]) -> list[int]:
    """Add a column for each heading that has no cell under it."""
    for row in reversed(header):
        unplaced = [cell.right - 1 for cell in row if bisect_left(points, cell.left) == bisect_left(points, cell.right)]
        points = sorted(points + unplaced) if unplaced else points
    return points


def _place_headings(panel: Panel, points: list[int], columns: list[_Column]) -> bool:
    """Put each heading over every column that it spans. False if that would repeat too much text."""
    length = 0
    for number, row in enumerate(panel.header):
        for cell in row:
            first = bisect_left(points, cell.left)
            last = first + 1 if cell.left < panel.stub_end else bisect_left(points, cell.right)
            length += (last - first) * len(cell.text)
            for column in columns[first:last]:
                column.headings[number] = cell
    return length <= _MOST_HEADER_TEXT


def _merge_neighbours(columns: list[_Column], body: list[list[str]], stub_end: int) -> None:
    """Merge neighbouring columns that belong together, where no row fills both."""
    for at in range(len(columns) - 1, 0, -1):
        before, this = columns[at - 1], columns[at]
        if not (this.is_filled and before.is_filled):
            belong = _is_offset_heading(before, this)
        elif this.headings:  # figures that sit a little apart under one heading
            belong = this.headings == before.headings
        else:  # indented labels
            belong = at <= _DEEPEST_INDENT and (this.point < stub_end or _are_words(body, at))
        if belong and not any(line[at] and line[at - 1] for line in body):
            before.headings = max(before.headings, this.headings, key=len)
            before.is_filled |= this.is_filled
            del columns[at]
            for line in body:
                text = line.pop(at)
                line[at - 1] = line[at - 1] or text


def _is_offset_heading(before: _Column, this: _Column) -> bool:
    """Whether the empty one of two columns only holds the heading of the other."""
    empty, other = (before.headings, this.headings) if this.is_filled else (this.headings, before.headings)
    return this.point - before.point <= 2 and len(empty) > len(other) and other.items() <= empty.items()


def _are_words(body: list[list[str]], at: int) -> bool:
    return all(line[at][0].isalpha() for line in body if line[at])
