"""Decide whether a table holds data or only lays out prose, and convert it to draft blocks."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from edgar_assets.errors import LimitError
from edgar_assets.filings.drafts import DraftBlock
from edgar_assets.filings.limits import MAX_TABLE_CELLS
from edgar_assets.filings.strings import escape
from edgar_assets.filings.tables.grid import build_grid
from edgar_assets.filings.tables.headers import split_panels
from edgar_assets.filings.tables.rows import Paragraph, Row, drain_rows, gather_rows

_MARKER = re.compile(r"\W{1,3}|[olnqv§Ÿ]|\(?(?:\d{1,2}|[A-Za-z]{1,2}|[ivx]{1,5})[.)]|\[\w{1,2}\]|(?:\(\w{1,3}\)){2,3}")
_ITEM = re.compile(r"(?:items? ?\d{1,2}|part [iv]{1,3}\b)", re.I)
_PAGE_REFERENCE = re.compile(r"(?:pages? )?(?:[A-Z]{1,2}-)?\d{1,3}\b|n/?a$|none|not applicable", re.I)
_SHORT_CELL = 120
_HUGE, _SAMPLE = 100_000, 1000  # paragraphs


def table_drafts(paragraphs: list[Paragraph], inner: list[tuple[int, DraftBlock]]) -> Iterator[DraftBlock]:
    """`inner` holds the tables and page breaks inside this one, each with the number of paragraphs before it."""
    if len(paragraphs) > MAX_TABLE_CELLS:
        raise LimitError(f"A table has more than {MAX_TABLE_CELLS:,} cells, which is the limit.")
    start = 0
    for end, draft in inner:
        yield from _convert(paragraphs[start:end])
        yield draft
        start = end
    yield from _convert(paragraphs[start:] if start else paragraphs)


def pipe_table(lines: list[list[str]], positions: list[int]) -> DraftBlock:
    """The first line is the header; `positions` has one entry for each line."""
    rules = len(lines[0]) + 1
    written: list[str] = []
    rows, offset = [], 0
    for line, position in zip(lines, positions, strict=True):
        text = escape(f"| {' | '.join(line)} |")
        if text.count("|") != rules:
            text = "| " + " | ".join(escape(cell).replace("|", "\\|") for cell in line) + " |"
        if not written:
            text += "\n|" + "---|" * len(line)
        written.append(text)
        rows.append((position, offset))
        offset += len(text) + 1
    return DraftBlock("table", "\n".join(written), position=positions[-1], rows=rows, body_start=len(written[0]) + 1)


def _convert(paragraphs: list[Paragraph]) -> Iterator[DraftBlock]:
    if not paragraphs:
        return
    is_huge = len(paragraphs) > _HUGE and not all(map(_is_prose, gather_rows(paragraphs[:_SAMPLE]) or ()))
    rows = drain_rows(paragraphs) if is_huge else gather_rows(paragraphs)
    if rows and len(rows) == 1 and len(rows[0]) > 1 and sum(len(cell.text) for cell in rows[0]) <= 2 * _SHORT_CELL:
        yield _row_as_text(rows[0])
        return
    if rows is None or (not is_huge and (len(rows) == 1 or all(map(_is_prose, rows)))):
        yield from _as_paragraphs(paragraphs)
        return
    if _is_item_heading(rows[0]) and not any(_ITEM.match(row[0].text) for row in rows[1:]):
        yield _row_as_text(rows.pop(0))
    for panel in split_panels(rows):
        yield from map(_row_as_text, panel.captions)
        lines = build_grid(panel) if panel.body else None
        if lines is None or len(lines[0]) == 1 or (len(lines) == 2 and not panel.header):
            yield from map(_row_as_text, panel.header + panel.body)
        else:
            header_position = max((row[-1].position for row in panel.header), default=0)
            yield pipe_table(lines, [header_position, *(row[-1].position for row in panel.body)])


def _is_prose(row: Row) -> bool:
    if len(row) == 1:
        return True
    marker, words = row[0].text, row[1].text
    is_marker = len(marker) < 12 and (_MARKER.fullmatch(marker) or (len(marker) < 3 and len(words) > 60))
    return bool(len(row) == 2 and is_marker and any(map(str.isalpha, words))) or _is_item_heading(row)


def _is_item_heading(row: Row) -> bool:
    """Whether the row is an Item heading, and not a line of the contents, which ends in a page number."""
    return len(row) <= 2 and bool(_ITEM.match(row[0].text)) and not _PAGE_REFERENCE.match(row[-1].text)


def _row_as_text(row: Row) -> DraftBlock:
    lead_in = 0
    for cell in row:
        lead_in += cell.lead_in + bool(lead_in and cell.lead_in)
        if cell.lead_in < len(cell.text):
            break
    return DraftBlock("text", " ".join(cell.text for cell in row), row[0].style, lead_in, row[-1].position)


def _as_paragraphs(paragraphs: list[Paragraph]) -> Iterator[DraftBlock]:
    """Every paragraph stays one, except that a marker or short label joins the text in the cell beside it."""
    for _, row in groupby(paragraphs, itemgetter(0)):
        draft, draft_left = None, -1
        for _, left, _, text, style, lead_in, position in row:
            if draft and left != draft_left and (len(draft.text) < 16 or (len(text) < 4 and len(draft.text) < 500)):
                if lead_in and draft.lead_in == len(draft.text):
                    draft.lead_in += 1 + lead_in
                draft.text, draft.position = f"{draft.text} {text}", position
            else:
                if draft:
                    yield draft
                draft = DraftBlock("text", text, style, lead_in, position)
            draft_left = left
        if draft:
            yield draft
