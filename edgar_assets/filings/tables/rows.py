"""Rows of cells, with currency signs, closing parentheses and note marks joined to their figures."""

import re
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from edgar_assets.filings.drafts import CENTRED, SUPERSCRIPT

# One paragraph of a cell: row, first column, the column after its last, text, style, lead-in and position.
Paragraph = tuple[int, int, int, str, int, int, int]

_LONGEST_CELL = 2500  # a cell with more text than this, in several paragraphs, is a page column
_FIGURE_PREFIXES = frozenset(
    {"$", "(", "$(", "($", "$ (", "€", "£", "¥", "₩", "₹", "US$", "U.S.$", "C$", "A$", "R$", "HK$", "NT$", "S$", "Ps."}
)
_UNITS = frozenset({"x", "pt", "pts", "pt.", "pts.", "bp", "bps", "pp", "ppt", "ppts", ")pts", ")bps"})
_FIGURE_SUFFIXES = _UNITS | {")", "%", ")%", "%)", ") %", "% )", "¢"}
_JOINS_LEFT = re.compile(r"(?:\) ?%?|% ?\)?) ?(?:\(\w{1,2}\)|\*+|pts?\.?|bps?|[a-z]$|,)")
_RAISED_MARK = re.compile(r"(?:(?:\(\w{1,2}\)|\d\d?(?!\d)|[a-z]\b|\*++),? ?){1,4}")
_LETTER_MARK = re.compile(r"(?:\([a-z]\),? ?){1,4}")
_FIGURE_STARTS = frozenset("0123456789(.-—–−+*[<")
_FIGURE_ENDS = frozenset("0123456789)-—–−*]")
_NO_VALUE = frozenset({"n/a", "na", "nm", "n/m", "n.m.", "nil"})
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(slots=True, eq=False)
class Cell:
    left: int
    right: int
    text: str
    style: int
    lead_in: int
    position: int


Row = list[Cell]


def gather_rows(paragraphs: list[Paragraph]) -> list[Row] | None:
    """The rows that hold text, or None if a cell holds pages of it."""
    rows: list[Row] = []
    cells: Row = []
    last = Cell(0, 0, "", 0, 0, 0)
    last_row = last_left = -1
    for row, left, right, text, style, lead_in, position in paragraphs:
        if row != last_row:
            last_row = row
            rows.append(cells := [])
        elif left == last_left:
            if len(last.text) > _LONGEST_CELL:
                return None
            if last.lead_in == len(last.text) and lead_in:
                last.lead_in += 1 + lead_in
            last.text += " " + text
            last.position = position
            continue
        elif last.text in _FIGURE_PREFIXES:
            if text[0] in _FIGURE_STARTS or text.lower() in _NO_VALUE:
                last.text += text
                last.right, last.position, last_left = right, position, left
                continue
        elif (text in _FIGURE_SUFFIXES or text[0] in ")%" or text[-1] == ")" or style & SUPERSCRIPT) and (
            suffix := _figure_suffix(last, left, text, style)
        ):
            last.text += suffix
            last.position, last_left = position, left
            continue
        last_left = left
        cells.append(last := Cell(left, right if right > left else left + 1, text, style, lead_in, position))
    return rows


def drain_rows(paragraphs: list[Paragraph]) -> list[Row]:
    """Gather the rows while emptying the list, so that a huge table is not in memory twice."""
    paragraphs.reverse()
    rows: list[Row] = []
    for _, group in groupby((paragraphs.pop() for _ in range(len(paragraphs))), itemgetter(0)):
        row = list(group)
        rows += gather_rows(row) or [[Cell(*paragraph[1:])] for paragraph in row]
    return rows


def _figure_suffix(last: Cell, left: int, text: str, style: int) -> str:
    """What this cell adds to the figure before it. Empty if it stands alone, like the heading of a % column."""
    if text[0] == ")":
        return text if len(text) < 16 and len(last.text) < _LONGEST_CELL else ""
    if text[0] == "(" and not style & SUPERSCRIPT and not _LETTER_MARK.fullmatch(text):
        return ""  # a negative number, not a note mark
    follows_figure = (last.text[-1] in _FIGURE_ENDS and len(last.text) < 24) or last.text.lower() in _NO_VALUE
    if text in _FIGURE_SUFFIXES or _JOINS_LEFT.match(text):
        if not follows_figure or _YEAR.search(last.text) or left - last.right > (text[0] == "%"):
            return ""
        return text if len(text) < 2 or text[0] == "%" else " " + text
    if left - last.right > 1 or last.style & SUPERSCRIPT or style & CENTRED:
        return ""  # a mark that is set apart from its neighbour fills a column of its own
    if style & SUPERSCRIPT:
        return " " + text if _RAISED_MARK.fullmatch(text) else ""
    return " " + text if text[0] == "(" and (last.text[-1].isdigit() or last.text[-1] == "%") else ""
