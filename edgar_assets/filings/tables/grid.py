"""The fewest columns that keep every cell under its own heading."""

from bisect import bisect_left

from edgar_assets.filings.tables.headers import Panel

_SPARSEST = 40  # grid positions for each cell with text
_SMALL_GRID = 10_000
_MOST_HEADER_TEXT = 50_000


def lay_out(panel: Panel) -> list[list[str]] | None:
    """The folded header, then the body. None if the grid would be nearly all blank, which no real table is."""
    spans = {(cell.right, cell.left) for row in panel.body for cell in row}
    # One grid position inside every span; the cells of a row never overlap, so each gets its own.
    points: list[int] = []
    for right, left in sorted(spans):
        if not points or left > points[-1]:
            points.append(right - 1)
    filled = set(points)
    for row in reversed(panel.header):
        unplaced = [cell.right - 1 for cell in row if bisect_left(points, cell.left) == bisect_left(points, cell.right)]
        points = sorted(points + unplaced) if unplaced else points

    width = len(points)
    if width * len(panel.body) > max(_SMALL_GRID, _SPARSEST * sum(map(len, panel.body))):
        return None
    headings: list[list[str]] = [[] for _ in points]
    owners: list[dict[int, int]] = [{} for _ in points]  # for each header row, the cell over the column
    header_text = 0
    for number, row in enumerate(panel.header):
        for cell in row:
            first = bisect_left(points, cell.left)
            last = first + 1 if cell.left < panel.stub_end else bisect_left(points, cell.right)
            header_text += (last - first) * len(cell.text)
            for column in range(first, last):
                headings[column].append(cell.text)
                owners[column][number] = cell.left
    if header_text > _MOST_HEADER_TEXT:
        return None

    column_of = {left: bisect_left(points, left) for _, left in spans}
    lines = [[" ".join(heading) for heading in headings]]
    for row in panel.body:
        line = [""] * width
        for cell in row:
            column = column_of[cell.left]
            line[column] = f"{line[column]} {cell.text}" if line[column] else cell.text
        lines.append(line)

    for column in range(width - 1, 0, -1):
        this, before = owners[column], owners[column - 1]
        if points[column] in filled and points[column - 1] in filled:
            # Indented labels, or figures that sit a little apart under one heading.
            related = (this == before and bool(this)) or (
                not this and _are_labels(lines, column, points, panel.stub_end)
            )
        else:
            # A heading beside its column instead of over it.
            lone, other = (before, this) if points[column] in filled else (this, before)
            related = (
                points[column] - points[column - 1] <= 2 and len(lone) > len(other) and other.items() <= lone.items()
            )
        if related and not any(line[column] and line[column - 1] for line in lines[1:]):
            if len(this) > len(before):
                owners[column - 1], lines[0][column - 1] = this, lines[0][column]
            if points[column] in filled:
                filled.add(points[column - 1])
            del lines[0][column]
            for line in lines[1:]:
                text = line.pop(column)
                line[column - 1] = line[column - 1] or text
    return lines


def _are_labels(lines: list[list[str]], column: int, points: list[int], stub_end: int) -> bool:
    if column > 5:
        return False
    return points[column] < stub_end or all(line[column][0].isalpha() for line in lines[1:] if line[column])
