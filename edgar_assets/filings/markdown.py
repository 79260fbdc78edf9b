"""Write draft blocks as markdown: find pages, headings and lists, and map each position to its offset."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from edgar_assets.filings.blocks import TABLE_KINDS, Block, BlockKind, Layout, Link
from edgar_assets.filings.drafts import BOLD, CENTRED, HEADING, ITALIC, LIST_ITEM, SIZE_SHIFT, DraftBlock, DraftDocument
from edgar_assets.filings.headers_footers import remove_headers_and_footers
from edgar_assets.filings.pages import Page, paginate
from edgar_assets.filings.strings import escape, is_in_title_case

OffsetMap = Callable[[int], int]  # from a position in the draft to the markdown offset of its block or table row

_LONGEST_HEADING = 200
_LONGEST_SENTENCE_HEADING = 60
_SHORTEST_BROKEN_PARAGRAPH = 60
_LONGEST_JOINED = 20_000
_UNFINISHED_ENDINGS = (" the", " of", " a", " an", " our", " its", " their")
_HEADING_SIZE_STEP = 3  # half points above the body text
_PART_OR_ITEM = re.compile(r"(part [iv]{1,3}\b)|items? ?\d", re.I).match
_BULLETS = "•●·▪■◦○‣∙⋅♦◆➢►Ÿ\uf0b7\uf0a7\uf0d8"
_BULLET = re.compile(rf"[{_BULLETS}] ?|[-–§] (?=[A-Za-z])").match
_MARKER = re.compile(rf"[{_BULLETS}†‡]|\*+|\d\d?\.?|\(\w{{1,2}}\)").fullmatch
_RULE_LINE = re.compile(r"[-_=–— ]+").fullmatch
_ENUMERATED = re.compile(r"[a-z]{1,4}[.)]|[olnx] ").match
_WORDS = re.compile(r"[^\W\d_]{2}").search
_OPENS_MARKUP = re.compile(r"[#|>]|[*+-](?: |$)|~~~").match
_MARKUP_STARTS = frozenset("#|>*+-~")
_MARKER_STARTS = frozenset(_BULLETS + "§-–—_=")


class _ClassifiedBlock(NamedTuple):
    kind: BlockKind
    draft: DraftBlock
    rank: int  # of a heading
    page: int


def write_markdown(document: DraftDocument) -> tuple[Layout, OffsetMap]:
    """Empties `document`, so that its drafts are not held in memory beside the markdown."""
    pages = paginate(document.drafts)
    labels = remove_headers_and_footers(pages)
    entries = _classify(pages, _body_font_size(document.drafts))
    ranks = sorted({entry.rank for entry in entries if entry.rank})
    levels = {0: 0} | {rank: min(level, 6) for level, rank in enumerate(ranks, 1)}

    texts: list[str] = []
    blocks: list[Block] = []
    offset = 0
    for kind, draft, rank, page in entries:
        texts.append(text := _to_markdown(kind, draft.text, levels[rank]))
        blocks.append(block := Block(kind, offset, offset + len(text), page, levels[rank]))
        if kind == "paragraph":
            block.lead_in = draft.lead_in if draft.lead_in < len(draft.text) else len(text)
        elif kind in TABLE_KINDS:
            block.body_start = offset + draft.body_start
        offset = block.end + len("\n\n")

    offset_of = _offset_map(entries, blocks)
    anchors = {name: offset_of(position) for name, position in document.anchors.items()}
    links = [Link(offset_of(position), target) for position, target in document.links]
    del pages, entries, document.drafts[:]
    return Layout("\n\n".join(texts), blocks, labels, anchors, links), offset_of


def _to_markdown(kind: BlockKind, text: str, level: int) -> str:
    if kind == "paragraph":
        text = escape(text)
        return "\\" + text if text[0] in _MARKUP_STARTS and _OPENS_MARKUP(text) else text
    if kind == "heading":
        return f"{'#' * level} {escape(text)}"
    return "- " + escape(text) if kind == "list" else text


def _offset_map(entries: list[_ClassifiedBlock], blocks: list[Block]) -> OffsetMap:
    positions, offsets = [], []
    for (_, draft, _, _), block in zip(entries, blocks, strict=True):
        if draft.rows:
            positions += [position for position, _ in draft.rows]
            offsets += [block.start + start for _, start in draft.rows]
        else:
            positions.append(draft.position)
            offsets.append(block.start)
    positions.sort()  # a header that is blank or inherited has no position of its own
    offsets += offsets[-1:] or [0]  # for a position after the last block
    return lambda position: offsets[bisect_right(positions, position)]


def _body_font_size(drafts: list[DraftBlock]) -> int:
    sizes = Counter(
        draft.style >> SIZE_SHIFT for draft in drafts if len(draft.text) > _LONGEST_HEADING and not draft.rows
    )
    return max(sizes, key=sizes.__getitem__, default=0) or 24


def _classify(pages: list[Page], body_size: int) -> list[_ClassifiedBlock]:
    """Say what kind of block each draft is. Text that a line or page break cut is joined again."""
    entries: list[_ClassifiedBlock] = []
    last, last_rank = None, 0
    for page, drafts in enumerate(pages, 1):
        for draft in drafts:
            text = draft.text
            if draft.kind == "table" or draft.kind == "preformatted":
                entries.append(_ClassifiedBlock(draft.kind, draft, 0, page))
                last = None
                continue
            kind: BlockKind = "list" if draft.style & LIST_ITEM and not text[0].isdigit() else "paragraph"
            if text[0] in _MARKER_STARTS:
                if _RULE_LINE(text) and len(text) > 2:
                    continue
                if (bullet := _BULLET(text)) and len(text) > bullet.end():
                    kind, draft.text = "list", text[bullet.end() :]
            rank = _heading_rank(draft, body_size) if len(text) <= _LONGEST_HEADING and kind == "paragraph" else 0
            if last and kind == "paragraph" and not rank and entries[-1].page == page and _is_marker(last.text):
                # The marker of a note or list item floats beside its text, in a block of its own.
                is_bullet = last.text in _BULLETS
                draft.text, draft.lead_in = text if is_bullet else f"{last.text} {text}", 0
                kind = "list" if is_bullet else kind
                entries.pop()
            elif last and kind == "paragraph" and rank == last_rank and _continues(last.text, draft, rank):
                last.text, last.position = f"{last.text} {text}", draft.position
                continue
            entries.append(_ClassifiedBlock("heading" if rank else kind, draft, rank, page))
            last, last_rank = draft, rank
    return entries


def _is_marker(text: str) -> bool:
    return len(text) <= 4 and bool(_MARKER(text))


def _continues(before: str, draft: DraftBlock, rank: int) -> bool:
    """Whether this text continues the text before it, across a line, column or page break."""
    if draft.kind == "line":
        return len(before) < (_LONGEST_HEADING if rank else _LONGEST_JOINED) and not _PART_OR_ITEM(draft.text)
    if rank or before[-1] in ".:;" or not _SHORTEST_BROKEN_PARAGRAPH < len(before) < _LONGEST_JOINED:
        return False
    if before.endswith(_UNFINISHED_ENDINGS):
        return not draft.lead_in and not _PART_OR_ITEM(draft.text)
    return draft.text[0].islower() and not before.endswith(("; and", "; or")) and not _ENUMERATED(draft.text)


def _heading_rank(draft: DraftBlock, body_size: int) -> int:
    """How prominent a heading is, from 1 for the most; 0 if the text is not one."""
    text, style = draft.text, draft.style
    is_larger = (style >> SIZE_SHIFT) >= body_size + _HEADING_SIZE_STEP
    if not (draft.lead_in == len(text) or is_larger or style & HEADING or (style & CENTRED and text.isupper())):
        return 0
    if label := _PART_OR_ITEM(text):
        return 1 if label[1] else 2
    is_sentence = text[-1] in ".,;" and len(text) > _LONGEST_SENTENCE_HEADING and not is_in_title_case(text)
    is_aside = (text[0] == "(" and text[-1] == ")" and ")" not in text[:5]) or text.startswith("/s/")
    is_fragment = not _WORDS(text) or (text[0].islower() and not text[1:2].isupper())
    if (is_sentence or is_aside or is_fragment) and not style & HEADING:
        return 0
    if is_larger:
        return 3
    if style & ITALIC:
        return 6 if style & BOLD else 8
    if text.isupper() or style & CENTRED:
        return 4
    return 5 if style & BOLD else 7
