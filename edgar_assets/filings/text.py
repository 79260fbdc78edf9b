"""Plain-text filings: paragraphs are unwrapped, and fixed-width tables keep their columns."""

import re
from collections.abc import Iterator
from textwrap import dedent

from edgar_assets.filings.drafts import BOLD, CENTRED, UNDERLINE, DraftBlock
from edgar_assets.filings.strings import normalize_text

_PAGE = re.compile(r"<PAGE>[ \t]*(?:\d{1,4}[ \t]*$)?|</PAGE>|\f", re.I | re.M)
_TABLE = re.compile(r"(</?TABLE>)", re.I)
_COLUMNS = re.compile(r"^ *<[SC]>.*", re.I | re.M)
_MARKER = re.compile(r"</?(?:S|C|CAPTION|FN|R|LEGEND)>", re.I)
_NOTE_MARK = re.compile(r"<(F\d{1,2})>")
_SCHEDULE_TAG = re.compile(r"^( *)<([A-Z][A-Z&-]{1,40})>", re.M)  # the labels of an EX-27 financial data schedule
_DASH_ESCAPE = re.compile(r"^- (?=-)", re.M)  # the privacy-enhanced wrapper doubles a leading dash
_GAP = re.compile(r"\n{2,}")
_RULE = re.compile(r"[-=_* ]{3,}").fullmatch
_COLUMN_GAP = re.compile(
    r"\S {5,}+\S|\.{4} *+[$(\d-]|[\d)%] {2,}+[$(]*+ *+\d[\d,.]*+[)%]*+$|\S {3,}+[$(]*+ *+\d[\d,.]*+[)%]*+(?:   |$)"
).search
_ENDS_IN_FIGURES = re.compile(r"[\d)%.] {3,}+[$(]*+ *+\d[\d,.]*+[)%]*+$").search
_LABEL = re.compile(r" *(?:\(?\w{1,5}[.)]|[-*o]|(?:item|note|section) +[\w.]+)\s+", re.I).match
_ITEM = re.compile(
    r" *(?:(?:ITEMS?|Items?) +\d{1,2}(?:\.\d\d|\(?[A-Da-d]\)?)?(?:[.:]|  | *-| +[A-Z]{3}|$)|PART +[IV]{1,3}\b)"
).match
_NOTE_TITLE = re.compile(r" *(?i:note) +\w{1,2}\W+[A-Z].*\w$").match
_FOOTNOTE = re.compile(r" *\(\w{1,3}\) +[A-Z]").match
_SENTENCE_WORD = re.compile(r" (?!about|under|among|other)[a-z]{5}").search  # a title has capitals on such words
_SENTENCE = re.compile(r" *[A-Z].{0,60}? (?!about|under|among|other)[a-z]{5}").match
_FIGURES = re.compile(r"\d,\d{3}|\d\.\d|\$ *\d|\.{4}").search
_FENCE = "```"


def text_drafts(text: str) -> Iterator[DraftBlock]:
    text = _DASH_ESCAPE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    in_table = False
    for number, page in enumerate(_pages(text)):
        if number:
            yield DraftBlock("page")
        page = "\n".join(line.rstrip() for line in _NOTE_MARK.sub(r"(\1)", page).expandtabs().split("\n"))
        for at, segment in enumerate(_TABLE.split(page)):
            if at % 2:
                in_table = segment[1] != "/"
            else:
                yield from _tables_and_paragraphs(segment, in_table)


def _pages(text: str) -> Iterator[str]:
    """One at a time, since a list of them would be another copy of the document."""
    start = 0
    for page_break in _PAGE.finditer(text):
        yield text[start : page_break.start()]
        start = page_break.end()
    yield text[start:]


def _tables_and_paragraphs(text: str, in_table: bool) -> Iterator[DraftBlock]:
    """Convert the text between two <TABLE> markers. Neighbouring groups of lines with columns make one table."""
    if in_table:
        text = _SCHEDULE_TAG.sub(lambda tag: tag[0] if _MARKER.match(tag[0].lstrip()) else f"{tag[1]}{tag[2]}  ", text)
    groups = [group.strip("\n").split("\n") for group in _GAP.split(text) if group.strip()]
    if not in_table:
        groups = [part for lines in groups for part in _split_prose_from_table(lines)]
    tabular = [_has_columns(lines) for lines in groups]
    last_tabular = max((at for at, has_columns in enumerate(tabular) if has_columns), default=-1)
    table: list[str] = []
    for at, lines in enumerate(groups):
        is_row_label = at < last_tabular and (in_table or (tabular[at + 1] and len(lines[0].lstrip()) < 45))
        if tabular[at] or (table and is_row_label and not _ITEM(lines[0]) and len(lines) < (8 if in_table else 2)):
            table += [*lines, ""]
            continue
        yield from _preformatted(table)
        table = []
        yield from _paragraphs([_MARKER.sub("", line) if "<" in line else line for line in lines])
    yield from _preformatted(table)


def _split_prose_from_table(lines: list[str]) -> list[list[str]]:
    """Cut off the full lines of prose that a table touches with no blank line between."""
    if len(lines) < 5 or not any("     " in line.lstrip() for line in lines):
        return [lines]
    columned = [at for at, line in enumerate(lines) if _has_column_gap(line) or _RULE(line)]
    if not columned:
        return [lines]
    start, end = columned[0], columned[-1] + 1
    if sum(len(line.lstrip()) > 60 for line in lines[:start]) < 2:
        start = 0
    if sum(len(line.lstrip()) > 60 for line in lines[end:]) < 2:
        end = len(lines)
    return [part for part in (lines[:start], lines[start:end], lines[end:]) if part]


def _has_columns(lines: list[str]) -> bool:
    text_lines = columned = 0
    for line in lines:
        if "<" in line and _COLUMNS.match(line):
            return True
        if not _RULE(line):
            text_lines += 1
            columned += _has_column_gap(line)
    return columned > 0 and (3 * columned >= text_lines or (text_lines <= 8 and any(map(_ENDS_IN_FIGURES, lines))))


def _has_column_gap(line: str) -> bool:
    rest = line.lstrip()
    if "  " not in rest and "...." not in rest:
        return False
    label = _LABEL(rest)
    return bool(_COLUMN_GAP(rest, label.end() if label else 0))


def _preformatted(lines: list[str]) -> Iterator[DraftBlock]:
    kept: list[str] = []
    header_length = None
    for line in lines:
        if "<" in line:
            if header_length is None and _COLUMNS.match(line):
                header_length = len(kept)
            line = _MARKER.sub(lambda marker: " " * len(marker[0]), line).rstrip()
            if not line:
                continue
        if line or (kept and kept[-1]):
            kept.append(line.replace(_FENCE, "'''"))
    kept = dedent("\n".join(kept)).rstrip().split("\n")
    if len(kept) == 1 and not _FIGURES(kept[0]):
        yield from _paragraphs(kept)
    elif any(kept):
        if header_length is None:
            header_length = next((at for at, line in enumerate(kept[:12]) if _FIGURES(line)), 0)
        header = kept[: header_length if header_length < len(kept) else 0]
        body_start = len(_FENCE) + 1 + sum(len(line) + 1 for line in header)
        yield DraftBlock("preformatted", "\n".join([_FENCE, *kept, _FENCE]), body_start=body_start)


def _paragraphs(lines: list[str]) -> Iterator[DraftBlock]:
    paragraph: list[str] = []
    for line in lines:
        if _RULE(line):
            yield from _paragraph(paragraph, is_underlined=True)
            paragraph = []
            continue
        if paragraph and line.strip() and _starts_paragraph(paragraph, line):
            yield from _paragraph(paragraph)
            paragraph = []
        if line.strip():
            paragraph.append(line)
    yield from _paragraph(paragraph)


def _starts_paragraph(paragraph: list[str], line: str) -> bool:
    """Whether a line starts a paragraph although no blank line comes before it."""
    before = paragraph[-1]
    is_short = len(before.lstrip()) < 45
    if _ITEM(line):
        return before[-1] in ".:" or is_short or before.isupper()
    if len(paragraph) <= 2 and _SENTENCE(line):
        is_title = before.isupper() and paragraph[0].isupper() and before[-1] != ","
        if is_title or (_ITEM(paragraph[0]) and not _SENTENCE_WORD(before)):
            return True
    if len(paragraph) <= 2 and _ITEM(paragraph[0]) and (before[-1] in ".:" or is_short or before.isupper()):
        return not line.isupper() and (before.isupper() or len(before) < 55)
    if len(paragraph) == 1 and _NOTE_TITLE(before) and len(before) + 15 < len(line) and line.lstrip()[0].isupper():
        return True
    if before[-1] == "." and _FOOTNOTE(line) and _FOOTNOTE(paragraph[0]):
        return True
    return before[-1] in ".:" and len(paragraph) > 1 and _indent(line) > _indent(before) + 2


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _paragraph(lines: list[str], is_underlined: bool = False) -> Iterator[DraftBlock]:
    if not (text := normalize_text(" ".join(lines))):
        return
    style = 0
    if len(lines) <= 3 and len(text) <= 200:
        words = [word for word in text.split() if len(word) > 4]
        is_title = text[-1] not in ".,;:" and (len(text) < 45 or all(word[0].isupper() for word in words))
        if text.isupper() or (is_title and (len(lines) == 1 or _ITEM(text))):
            style = BOLD | (CENTRED if lines[0].startswith(" " * 15) else 0)
        elif is_underlined:
            style = UNDERLINE
    yield DraftBlock("text", text, style, len(text) if style else 0)
