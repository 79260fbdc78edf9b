"""The one pass over an HTML document. It gathers paragraphs, table cells, anchors and inline facts."""

from dataclasses import dataclass, field

from edgar_assets.errors import LimitError
from edgar_assets.filings.drafts import CENTRED, EMPHASIS, HIDDEN, LIST_ITEM, Draft, Manuscript
from edgar_assets.filings.html.elements import BASE, MAY_BE_LEFT_OPEN, Stack, close, close_implied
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
from edgar_assets.filings.html.tokens import Tokens
from edgar_assets.filings.limits import MAX_ELEMENT_DEPTH, MAX_TABLE_DEPTH
from edgar_assets.filings.strings import RAISED, squeeze
from edgar_assets.filings.tables.convert import table_drafts
from edgar_assets.filings.tables.rows import Paragraph
from edgar_assets.filings.xbrl.inline import InlineFacts

_EMPTY, _LEAD, _PLAIN = range(3)  # the paragraph so far: nothing, all emphasised, anything else
_NEUTRAL = frozenset({" ", RAISED, ".", ". ", ":", ": ", ", ", "-", "—", "–", " - ", " — ", " – "})
_LONG = 200  # characters
_MOST_SPANNED = 256  # columns with a row span, which every later cell steps over


@dataclass(slots=True)
class _Table:
    """An open table, and where the walk stood in the one around it."""

    style: int
    outer_depth: int
    outer_style: int
    outer_position: tuple[int, int, int]
    page_after: bool
    cells: list[Paragraph] = field(default_factory=list)
    inner: list[tuple[int, Draft]] = field(default_factory=list)  # tables and page breaks, after so many cells
    spanned: dict[int, tuple[int, int]] = field(default_factory=dict)  # column: last row, next free column


class Walk:
    def __init__(self, facts: InlineFacts) -> None:
        self._facts = facts
        self._manuscript = Manuscript()
        self._runs: list[str] = []  # all visible text; an index into it is a place
        self._stack: Stack = [(BASE, 0)]
        self._tables: list[_Table] = []
        self._numbers: list[int] = []  # the next number of each open list; 0 in a bulleted one

    def read(self, tokens: Tokens) -> Manuscript:
        """This loop sees every tag of every filing, so its state is in local variables and its common cases inline."""
        runs, stack, facts, drafts = self._runs, self._stack, self._facts, self._manuscript.drafts
        hidden_runs: list[str] = []
        cells: list[Paragraph] | None = None
        spanned: dict[int, tuple[int, int]] = {}
        style = first_style = table_style = row_style = row = left = right = start = lead_end = 0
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
                    if paragraph := squeeze(runs[start] if end - start == 1 else "".join(runs[start:])):
                        lead = 0
                        if state == _LEAD:
                            lead = len(paragraph)
                        elif lead_end > start:
                            lead = len(squeeze("".join(runs[start:lead_end])))
                        if cells is None:
                            follows_break = line_break_at == start
                            drafts.append(Draft("line" if follows_break else "text", paragraph, first_style, lead, end))
                            if len(paragraph) > _LONG and not facts.has_any:  # only facts read the runs again
                                runs[start:] = [""] * (end - start)
                        elif right:
                            cells.append((row, left, right, paragraph, first_style, lead, end))
                        else:  # a caption, or text that strayed between the rows
                            self._add(Draft("text", paragraph, first_style, lead, end))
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
                            self._notice(tag)
                            if tag.rowspan > 1 and len(spanned) < _MOST_SPANNED:
                                spanned[left] = row + tag.rowspan - 1, right
                elif action == BLOCK:
                    opened = stack[-1][0]
                    if opened.action == OPEN or opened.name in MAY_BE_LEFT_OPEN:
                        style = self._close_implied(tag, style)
                    if tag.is_special:
                        text = self._notice(tag) + text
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
                        self._notice(tag)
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
                    self._notice(tag)
            elif action == OPEN:
                if tag.is_special:
                    self._notice(tag)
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
                self._notice(tag)

            if not text:
                continue
            if style & HIDDEN:
                hidden_runs.append(text)
            elif state:
                if state == _LEAD and not style & EMPHASIS and text not in _NEUTRAL:
                    state, lead_end = _PLAIN, len(runs)
                runs.append(text)
            elif text != " ":
                state, first_style = _LEAD if style & EMPHASIS else _PLAIN, style
                runs.append(text)

        if len(stack) > MAX_ELEMENT_DEPTH:
            raise _too_deep()
        while self._tables:
            self._close_table()
        return self._manuscript

    def _close_implied(self, tag: Tag, style: int) -> int:
        ended, style = close_implied(self._stack, tag, style)
        if ended:
            self._leave(ended)
        return style

    def _notice(self, tag: Tag) -> str:
        """Record a tag's anchor, link or page break. Give the marker that it puts before its text."""
        if tag.anchor:
            self._manuscript.anchors.setdefault(tag.anchor, len(self._runs))
        if tag.link:
            self._manuscript.links.append((len(self._runs), tag.link))
        has_content = tag.action in (BLOCK, TABLE) and not tag.is_empty
        if tag.page_before or (tag.page_after and not has_content):
            self._add(Draft("page"))
        elif tag.name in ("ol", "ul") and not tag.is_empty:
            self._numbers.append(tag.start)
        elif tag.name == "li" and self._numbers and self._numbers[-1]:
            self._numbers[-1] += 1
            return f"{self._numbers[-1] - 1}. "
        return ""

    def _leave(self, tag: Tag) -> None:
        if tag.page_after:
            self._add(Draft("page"))
        elif tag.name in ("ol", "ul") and self._numbers:
            self._numbers.pop()

    def _add(self, draft: Draft) -> None:
        if self._tables:
            table = self._tables[-1]
            table.inner.append((len(table.cells), draft))
        else:
            self._manuscript.drafts.append(draft)

    def _open_table(self, tag: Tag, style: int, position: tuple[int, int, int], row_style: int) -> None:
        if len(self._tables) >= MAX_TABLE_DEPTH:
            raise LimitError(f"Tables are nested more than {MAX_TABLE_DEPTH} deep, which is the limit.")
        if tag.is_special:
            self._notice(tag)
        inside = style & ~(CENTRED | LIST_ITEM) & tag.keep | tag.add & ~CENTRED
        self._tables.append(_Table(inside, len(self._stack), row_style, position, tag.page_after))
        self._stack.append((BASE, style))

    def _close_table(self) -> tuple[int, int, tuple[int, int, int]]:
        """Give the style, the row's style and the position in the table around it."""
        table = self._tables.pop()
        style = self._stack[table.outer_depth][1]
        del self._stack[table.outer_depth :]
        for draft in table_drafts(table.cells, table.inner):
            if self._tables and draft.kind == "text":
                self._tables[-1].cells.append((*table.outer_position, draft.text, draft.style, draft.lead, draft.place))
            else:
                self._add(draft)
        if table.page_after:
            self._add(Draft("page"))
        return style, table.outer_style, table.outer_position

    def _preformatted(self, source: str) -> None:
        self._runs.append(" ")
        for draft in preformatted_drafts(source, self._facts, self._runs):
            draft.place = len(self._runs)
            self._add(draft)


def _too_deep() -> LimitError:
    return LimitError(f"Elements are nested more than {MAX_ELEMENT_DEPTH:,} deep, which is the limit.")
