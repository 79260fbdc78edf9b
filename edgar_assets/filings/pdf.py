"""The text layer of a PDF, in reading order. The only module that touches PyMuPDF, which is under the AGPL."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf

from edgar_assets.errors import FilingError, LimitError, TruncatedFilingError
from edgar_assets.filings.drafts import BOLD, ITALIC, DraftBlock, size_bits
from edgar_assets.filings.limits import MAX_PDF_PAGES
from edgar_assets.filings.strings import normalize_text

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP  # no images; ligatures become their letters
_CELL_GAP = 30  # points
_SHORTEST_PROSE = 120  # characters in a block that show it to be part of a text column


class _TextLine(NamedTuple):
    text: str
    style: int
    left: float
    top: float
    right: float
    bottom: float


class _TextBox(NamedTuple):
    top: float
    left: float
    right: float
    draft: DraftBlock


def pdf_drafts(data: bytes) -> list[DraftBlock]:
    if b"%%EOF" not in data[-4096:]:
        raise TruncatedFilingError("The PDF is cut off before its end.")
    pymupdf.TOOLS.mupdf_display_errors(False)  # type: ignore[no-untyped-call]
    drafts: list[DraftBlock] = []
    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:  # type: ignore[no-untyped-call]
            if document.needs_pass:
                raise FilingError("The PDF is locked with a password.")
            if document.page_count > MAX_PDF_PAGES:
                raise LimitError(f"The PDF has more than {MAX_PDF_PAGES:,} pages, which is the limit.")
            for page in document.pages():
                boxes = [box for block in page.get_text("dict", flags=_FLAGS)["blocks"] for box in _boxes(block)]
                drafts += _in_reading_order(boxes, page.rect.width / 2)
                drafts.append(DraftBlock("page", position=1))
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise FilingError(f"The PDF is damaged: {error}") from error
    return drafts


def _boxes(block: dict[str, Any]) -> Iterator[_TextBox]:
    """A block is cut at an empty line, at a change of style and after a line that ends well short of the margin."""
    group: list[_TextLine] = []
    left, _, right, _ = block["bbox"]
    margin = right - (right - left) / 4
    for line in map(_line, block.get("lines", ())):
        if group and line.top > (group[-1].top + group[-1].bottom) / 2:
            last = group[-1]
            is_table_row = len(group) > 1 and last.left > group[-2].right + _CELL_GAP
            if not line.text or (line.style ^ last.style) & BOLD or last.right < margin or is_table_row:
                yield _box(group)
                group = []
        if line.text:
            group.append(line)
    if group:
        yield _box(group)


def _line(line: dict[str, Any]) -> _TextLine:
    styles = {_style(span) for span in line["spans"] if span["text"].strip()}
    style = styles.pop() if len(styles) == 1 else min(styles, default=0) & ~(BOLD | ITALIC)
    return _TextLine(normalize_text("".join(span["text"] for span in line["spans"])), style, *line["bbox"])


def _style(span: dict[str, Any]) -> int:
    bold = BOLD if span["flags"] & pymupdf.TEXT_FONT_BOLD else 0
    italic = ITALIC if span["flags"] & pymupdf.TEXT_FONT_ITALIC else 0
    return bold | italic | size_bits(span["size"])


def _box(group: list[_TextLine]) -> _TextBox:
    texts, styles, lefts, tops, rights, _ = zip(*group, strict=True)
    text = " ".join(texts)
    draft = DraftBlock("text", text, styles[0], len(text) if all(style & (BOLD | ITALIC) for style in styles) else 0)
    return _TextBox(min(tops), min(lefts), max(rights), draft)


def _in_reading_order(boxes: list[_TextBox], middle: float) -> Iterator[DraftBlock]:
    """Top to bottom, except that between two full-width blocks a left column of prose comes before the right one."""
    band: list[_TextBox] = []
    for box in sorted(boxes, key=lambda box: box.top):
        if box.left < middle - 10 and box.right > middle + 10 and len(box.draft.text) > _SHORTEST_PROSE / 4:
            yield from _order_band(band, middle, box)
            band = []
        else:
            band.append(box)
    yield from _order_band(band, middle)


def _order_band(boxes: list[_TextBox], middle: float, *below: _TextBox) -> Iterator[DraftBlock]:
    sides = [[box for box in boxes if (box.left >= middle - 10) == is_right] for is_right in (False, True)]
    if all(any(len(box.draft.text) > _SHORTEST_PROSE for box in side) for side in sides):
        yield from (box.draft for box in (*sides[0], *sides[1], *below))
        return
    rows: list[list[_TextBox]] = []
    for box in (*boxes, *below):
        if rows and box.top < rows[-1][0].top + 4:
            rows[-1].append(box)
        else:
            rows.append([box])
    for row in rows:
        drafts = [box.draft for box in sorted(row, key=lambda box: box.left)]
        text = " ".join(draft.text for draft in drafts)
        yield DraftBlock("text", text, drafts[0].style, len(text) if all(draft.lead_in for draft in drafts) else 0)
