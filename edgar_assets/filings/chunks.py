"""Cut a document's markdown into chunks that follow its sections, headings and tables.

The chunks tile the markdown: each keeps the blank line after it, and whatever is repeated is a prefix outside its
offsets.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from edgar_assets.filings.blocks import TABLE_KINDS, Layout
from edgar_assets.filings.records import Chunk, Section

TARGET_SIZE = 2048
MAX_SIZE = 2560  # prefix included
SMALLEST_GROUP = 200  # less than this under a heading, as on a cover page, is packed with what follows
LONGEST_PREFIX = 1536
LONGEST_CAPTION = 300
CAPTION_BLOCKS = 4
LONGEST_PATH_ENTRY = 200

SCALE = re.compile(r"(?i)\b(?:thousands|millions|billions|000'?s)\b|\(\$?000")


def make_chunks(number: int, layout: Layout, sections: Sequence[Section]) -> list[Chunk]:
    """The chunks of the document with this number, in order. `sections` are those of the whole filing."""
    packer = _Packer(layout)
    # Sections are in the order of their documents, and only those of the first have targets.
    own = sections[bisect_left(sections, number, key=_document) : bisect_right(sections, number, key=_document)]
    pointers = sections[: bisect_right(sections, 0, key=_document)]
    own_spans = sorted(
        (span.start, span.end, section.index)
        for section in own
        if section.combined_with is None
        for span in section.spans
    )
    # An Item whose text lies inside another section, as in an annual report exhibit, gets whole chunks too.
    target_edges = {edge for s in pointers for span in s.targets if span.document == number for edge in span[1:]}
    edges = sorted(target_edges.intersection(packer.starts))
    chunks: list[Chunk] = []
    for start, end, owner in own_spans:
        section = sections[owner]
        root = (f"Item {section.item}. {section.title}",) if section.item else ()
        for group_start, body, group_end, path in packer.groups(start, end, root):
            inner = edges[bisect_right(edges, body) : bisect_left(edges, group_end)]
            for left, right in pairwise((group_start, *inner, group_end)):
                for prefix, first, last, page in packer.pack(left, body, right):
                    chunks.append(Chunk(len(chunks), prefix, first, last, owner, path, page, layout.markdown))
    return chunks


def _document(section: Section) -> int:
    return section.spans[0].document if section.spans else 0


class _Packer:
    def __init__(self, layout: Layout) -> None:
        self.markdown = layout.markdown
        self.blocks = layout.blocks
        self.starts = [block.start for block in layout.blocks]
        self.headings = [index for index, block in enumerate(layout.blocks) if block.kind == "heading"]

    def groups(self, start: int, end: int, root: tuple[str, ...]) -> Iterator[tuple[int, int, int, tuple[str, ...]]]:
        """Each run of headings with the text under it: its start, the start of that text, its end and its path."""
        first = bisect_left(self.headings, bisect_left(self.starts, start))
        last = bisect_left(self.headings, bisect_left(self.starts, end))
        titles: dict[int, str] = {}  # by level, from the outermost heading to the innermost
        group_start = body = start
        path = root
        for index in self.headings[first:last]:
            block = self.blocks[index]
            if block.start > body and block.start - group_start >= SMALLEST_GROUP:
                yield group_start, body, block.start, path
                group_start = body = block.start
            title = self.markdown[block.start + block.level + 1 : block.end][:LONGEST_PATH_ENTRY]
            if not (root and title[:5].lower() in ("item ", "items", "part ")):
                titles = {level: outer for level, outer in titles.items() if level < block.level}
                titles[block.level] = title
            if block.start == body:
                body, path = block.end + 2, (*root, *titles.values())
        yield group_start, body, end, path

    def pack(self, start: int, body: int, end: int) -> Iterator[tuple[str, int, int, int]]:
        """The prefix, offsets and page of each chunk of one group."""
        while start < end:
            index = bisect_right(self.starts, start) - 1
            block = self.blocks[index]
            prefix = self._prefix(index, start) if block.kind in TABLE_KINDS else ""
            stop = end if end - start + len(prefix) <= MAX_SIZE else self._split_point(start, body, len(prefix))
            yield prefix, start, stop, block.page
            start = stop

    def _split_point(self, start: int, body: int, reserved: int) -> int:
        aim, limit = start + TARGET_SIZE - reserved, start + MAX_SIZE - reserved
        index = bisect_right(self.starts, aim) - 1
        block = self.blocks[index]
        before, after = block.start, block.end + 2
        if block.kind in TABLE_KINDS:
            before = self.starts[self._caption_start(index)]
        if before > max(start, body) and (before - start >= TARGET_SIZE // 2 or limit < after <= before + MAX_SIZE):
            return before
        if after <= limit:
            return after
        floor = max(start, block.start)
        if block.kind in TABLE_KINDS:
            floor = max(floor, block.body_start)
            row_end = self.markdown.rfind("\n", floor, aim)
            if row_end < 0:
                row_end = self.markdown.find("\n", max(floor, aim), min(limit, block.end - len("\n```")))
            if row_end >= 0:
                return row_end + 1
        for mark in (". ", ", ", " "):
            found = self.markdown.rfind(mark, max(floor, (start + aim) // 2), aim)
            if found >= 0:
                return found + len(mark)
        return aim

    def _caption_start(self, table: int) -> int:
        """The first of the short blocks above a table that name it or give its scale."""
        first = table
        while first > max(table - CAPTION_BLOCKS, 0):
            block = self.blocks[first - 1]
            if block.kind in TABLE_KINDS or block.end - block.start > LONGEST_CAPTION:
                break
            is_sentence = block.kind != "heading" and self.markdown[block.end - 1] in ".:"
            if is_sentence and not SCALE.search(self.markdown, block.start, block.end):
                return first - (first == table or self.markdown[block.end - 1] == ":")
            first -= 1
        return first

    def _prefix(self, table: int, start: int) -> str:
        """The caption, scale and header of a table, for a chunk that starts after them."""
        block = self.blocks[table]
        caption = self.markdown[self.starts[self._caption_start(table)] : block.start] or self._introduction(table)
        header = self.markdown[block.start : min(block.body_start, start)]
        first_row_end = self.markdown.find("\n", block.body_start, min(start, block.body_start + LONGEST_CAPTION)) + 1
        if first_row_end and SCALE.search(self.markdown, block.body_start, first_row_end):
            header = self.markdown[block.start : first_row_end]
        return next(text for text in (caption + header, header, "") if len(text) <= LONGEST_PREFIX)

    def _introduction(self, table: int) -> str:
        """The sentence with which a long paragraph introduces a table."""
        above = self.blocks[table - 1]
        if table == 0 or above.kind in TABLE_KINDS:
            return ""
        _, stop, sentence = self.markdown[max(above.start, above.end - LONGEST_CAPTION) : above.end].rpartition(". ")
        return sentence + "\n\n" if stop and (sentence.endswith(":") or SCALE.search(sentence)) else ""
