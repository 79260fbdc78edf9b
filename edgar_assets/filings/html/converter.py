"""Convert HTML to draft blocks in one pass, collecting paragraphs, table cells, anchors and inline facts."""

from dataclasses import dataclass, field

from edgar_assets.errors import LimitError
from edgar_assets.filings.drafts import CENTRED, EMPHASIS, HIDDEN, LIST_ITEM, DraftBlock, DraftDocument, DraftKind
from edgar_assets.filings.html.elements import MAY_BE_LEFT_OPEN, SCOPE_BOUNDARY, Stack, close, close_implied
from edgar_assets.filings.html.preformatted import preformatted_drafts
from edgar_assets.filings.html.tags import (
    BLOCK,
    BLOCK_END,
    CELL,
    CLOSE,
    FACT,
    FACT_END,
    LINE_BREAK,
    OPEN,
    PRE,
    RESOURCES,
    ROW,
    ROW_END,
    RULE,
    SKIP,
    TABLE,
    TABLE_END,
    Tag,
)
from edgar_assets.filings.html.tokenizer import Tokenizer
from edgar_assets.filings.limits import MAX_ELEMENT_DEPTH, MAX_TABLE_DEPTH
from edgar_assets.filings.strings import SUPERSCRIPT_MARK, collapse_spaces
from edgar_assets.filings.tables.convert import table_drafts
from edgar_assets.filings.tables.rows import Paragraph
from edgar_assets.filings.xbrl.inline import InlineFacts

_EMPTY, _LEAD_IN, _PLAIN = range(3)  # the paragraph so far: nothing, all emphasised, anything else
_PUNCTUATION = frozenset({" ", SUPERSCRIPT_MARK, ".", ". ", ":", ": ", ", ", "-", "—", "–", " - ", " — ", " – "})
_LONG_PARAGRAPH = 200  # characters
_MOST_SPANNED = 256  # columns with a row span, which every later cell steps over


@dataclass(slots=True)
class _OpenTable:
    """A table being read, and the converter's state in the table around it."""

    style: int
    outer_depth: int
    outer_style: int
    outer_cell: tuple[int, int, int]
    page_after: bool
    cells: list[Paragraph] = field(default_factory=list)
    inner: list[tuple[int, DraftBlock]] = field(default_factory=list)  # tables and page breaks, after so many cells
    spanned: dict[int, tuple[int, int]] = field(default_factory=dict)  # column: last row, next free column


class HtmlConverter:
    def __init__(self, facts: InlineFacts) -> None:
        self._facts = facts
        self._document = DraftDocument()
        self._runs: list[str] = []  # all visible text; an index into it is a position
        self._stack: Stack = [(SCOPE_BOUNDARY, 0)]
        self._tables: list[_OpenTable] = []
        self._list_counters: list[int] = []  # the next number of each open list; 0 in a bulleted one

    def read(self, tokens: Tokenizer) -> DraftDocument:
        """This loop sees every tag of every filing, so its state is in local variables and its common cases inline."""
        runs, stack, facts, drafts = self._runs, self._stack, self._facts, self._document.drafts
        hidden_runs: list[str] = []
        cells: list[Paragraph] | None = None
        spanned: dict[int, tuple[int, int]] = {}
        style = first_style = table_style = row_style = row = left = right = start = lead_in_end = 0
        depth, state = 1, _EMPTY
        line_break_at, top, in_row = -1, "", False

        for action, tag, text in tokens.stream():
            if action == CLOSE:
                opened, outer_style = stack[-1]
                if opened.name is tag.name:
                    del stack[-1]
                    style = outer_style
                else:
                    opened, style = close(stack, tag, style)
                if opened.action == BLOCK:
                    action, tag = BLOCK_END, opened
                elif opened.suffix:
                    text = " " + text.lstrip(" ")
                elif not text:
                    continue

            if action >= CELL:
                if state:
                    end = len(runs)
                    if paragraph := collapse_spaces(runs[start] if end - start == 1 else "".join(runs[start:])):
                        lead_in = 0
                        if state == _LEAD_IN:
                            lead_in = len(paragraph)
                        elif lead_in_end > start:
                            lead_in = len(collapse_spaces("".join(runs[start:lead_in_end])))
                        if cells is None:
                            kind: DraftKind = "line" if line_break_at == start else "text"
                            drafts.append(DraftBlock(kind, paragraph, first_style, lead_in, end))
                            if len(paragraph) > _LONG_PARAGRAPH and not facts.has_any:  # only facts read the runs again
                                runs[start:] = [""] * (end - start)
                        elif right:
                            cells.append((row, left, right, paragraph, first_style, lead_in, end))
                        else:  # a caption, or text that strayed between the rows
                            self._add(DraftBlock("text", paragraph, first_style, lead_in, end))
                    runs.append(" ")
                    start, state = end + 1, _EMPTY
                    line_break_at = start if action == LINE_BREAK else -1
                else:
                    line_break_at = -1

                if action == CELL:
                    if cells is not None:
                        if len(stack) > depth:
                            del stack[depth:]
                        style = row_style & tag.keep | tag.add
                        if not style & HIDDEN:
                            left = right
                            while spanned and left in spanned and spanned[left][0] >= row:
                                left = spanned[left][1]
                            right = left + tag.colspan
                        if tag.is_special:
                            self._enter(tag)
                            if tag.rowspan > 1 and len(spanned) < _MOST_SPANNED:
                                spanned[left] = row + tag.rowspan - 1, right
                elif action == BLOCK:
                    opened = stack[-1][0]
                    if opened.action == OPEN or opened.name in MAY_BE_LEFT_OPEN:
                        style = self._close_implied(tag, style)
                    if tag.is_special:
                        text = self._enter(tag) + text
                        if tag.top:
                            line_break_at, top = start if tag.top == top else -1, tag.top
                    if not tag.is_empty:
                        stack.append((tag, style))
                        style = style & tag.keep | tag.add
                        if len(stack) > MAX_ELEMENT_DEPTH:
                            raise _too_deep()
                elif action == BLOCK_END:
                    if tag.is_special:
                        self._leave(tag)
                elif action <= ROW_END:
                    if tag.is_special:
                        self._enter(tag)
                    if cells is not None:
                        if in_row or right:  # a cell opens a row that has no <tr>
                            row += 1
                        left, right, in_row = 0, 0, action == ROW
                        del stack[depth:]
                        style = row_style = table_style & tag.keep | tag.add
                elif action == TABLE or (action == TABLE_END and cells is not None):
                    if action == TABLE:
                        if cells is not None and not right:  # outside any cell, a table ends the one before it
                            style, row_style, (row, left, right) = self._close_table()
                        style = self._close_implied(tag, style)
                        self._open_table(tag, style, (row, left, right), row_style)
                        style = row_style = self._tables[-1].style
                        row = left = right = 0
                    else:
                        style, row_style, (row, left, right) = self._close_table()
                    cells = None
                    if self._tables:
                        table = self._tables[-1]
                        cells, spanned = table.cells, table.spanned
                        table_style, depth = table.style, table.outer_depth + 1
                elif action == PRE:
                    source, after = tokens.source_until("pre")
                    if not (style | tag.add) & HIDDEN:
                        self._preformatted(text + source)
                    start, text = len(runs), after
                elif action in (LINE_BREAK, RULE) and tag.is_special:
                    self._enter(tag)
            elif action == OPEN:
                if tag.is_special:
                    self._enter(tag)
                if not tag.is_empty:
                    stack.append((tag, style))
                    style = style & tag.keep | tag.add
            elif action == CLOSE:
                pass
            elif action == FACT:
                facts.open(tag.name, tokens.fact_source, hidden_runs if style & HIDDEN else runs, not style & HIDDEN)
            elif action == FACT_END:
                facts.close(tag.name)
            elif action == RESOURCES:
                source, text = tokens.source_until(tag.name)
                facts.read_resources(source)
            elif action == SKIP:
                text = tokens.source_until(tag.name)[1]
            elif tag.is_special:
                self._enter(tag)

            if not text:
                continue
            if style & HIDDEN:
                hidden_runs.append(text)
            elif state:
                if state == _LEAD_IN and not style & EMPHASIS and text not in _PUNCTUATION:
                    state, lead_in_end = _PLAIN, len(runs)
                runs.append(text)
            elif text != " ":
                state, first_style = _LEAD_IN if style & EMPHASIS else _PLAIN, style
                runs.append(text)

        if len(stack) > MAX_ELEMENT_DEPTH:
            raise _too_deep()
        while self._tables:
            self._close_table()
        return self._document

    def _close_implied(self, tag: Tag, style: int) -> int:
        ended, style = close_implied(self._stack, tag, style)
        if ended:
            self._leave(ended)
        return style

    def _enter(self, tag: Tag) -> str:
        """Record a start tag's anchor, link or page break. Returns the list number to put before its text, if any."""
        if tag.anchor:
            self._document.anchors.setdefault(tag.anchor, len(self._runs))
        if tag.link:
            self._document.links.append((len(self._runs), tag.link))
        has_content = tag.action in (BLOCK, TABLE) and not tag.is_empty
        if tag.page_before or (tag.page_after and not has_content):
            self._add(DraftBlock("page"))
        elif tag.name in ("ol", "ul") and not tag.is_empty:
            self._list_counters.append(tag.start)
        elif tag.name == "li" and self._list_counters and self._list_counters[-1]:
            self._list_counters[-1] += 1
            return f"{self._list_counters[-1] - 1}. "
        return ""

    def _leave(self, tag: Tag) -> None:
        if tag.page_after:
            self._add(DraftBlock("page"))
        elif tag.name in ("ol", "ul") and self._list_counters:
            self._list_counters.pop()

    def _add(self, draft: DraftBlock) -> None:
        if self._tables:
            table = self._tables[-1]
            table.inner.append((len(table.cells), draft))
        else:
            self._document.drafts.append(draft)

    def _open_table(self, tag: Tag, style: int, cell_position: tuple[int, int, int], row_style: int) -> None:
        if len(self._tables) >= MAX_TABLE_DEPTH:
            raise LimitError(f"Tables are nested more than {MAX_TABLE_DEPTH} deep, which is the limit.")
        if tag.is_special:
            self._enter(tag)
        inside = style & ~(CENTRED | LIST_ITEM) & tag.keep | tag.add & ~CENTRED
        self._tables.append(_OpenTable(inside, len(self._stack), row_style, cell_position, tag.page_after))
        self._stack.append((SCOPE_BOUNDARY, style))

    def _close_table(self) -> tuple[int, int, tuple[int, int, int]]:
        """Returns the style, the row's style and the cell position in the table around it."""
        table = self._tables.pop()
        style = self._stack[table.outer_depth][1]
        del self._stack[table.outer_depth :]
        for draft in table_drafts(table.cells, table.inner):
            if self._tables and draft.kind == "text":
                paragraph = (*table.outer_cell, draft.text, draft.style, draft.lead_in, draft.position)
                self._tables[-1].cells.append(paragraph)
            else:
                self._add(draft)
        if table.page_after:
            self._add(DraftBlock("page"))
        return style, table.outer_style, table.outer_cell

    def _preformatted(self, source: str) -> None:
        self._runs.append(" ")
        for draft in preformatted_drafts(source, self._facts, self._runs):
            draft.position = len(self._runs)
            self._add(draft)


def _too_deep() -> LimitError:
    return LimitError(f"Elements are nested more than {MAX_ELEMENT_DEPTH:,} deep, which is the limit.")
