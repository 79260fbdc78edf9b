"""Look up a converted document's blocks, titles and printed pages by offset."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from edgar_assets.filings.blocks import Block, Layout
from edgar_assets.filings.items.titles import Title, read_titles

SHORTEST_PROSE = 130

PageNumber = tuple[str, int]  # "F-3" is ("F", 3)

PAGE = r"(?:[A-Z]{1,3} ?[-–] ?|F)?\d{1,3}(?![\d%]|,\d{3})"
_PAGE_RANGE = re.compile(rf"({PAGE})(?: ?(?:[-–—]+|through|thru|to) ?(?:page )?({PAGE}))?")
_PAGE_LABEL = re.compile(r"(?i)([a-z]{0,3})\W{0,3}(\d{1,4})")
_NUMBERED_TITLE = re.compile(r"note \w{1,2}\b|item |\d")
_START = attrgetter("start")
_PHYSICAL_PAGE = attrgetter("page")


class Extent(NamedTuple):
    """A range of characters in a document's markdown."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def contains(self, offset: int) -> bool:
        return self.start <= offset < self.end

    def without(self, others: Iterable["Extent"]) -> list["Extent"]:
        """The pieces of this extent that none of the others covers."""
        pieces, start = [], self.start
        for other in sorted(others):
            if other.start < self.end and other.end > start:
                pieces.append(Extent(start, other.start))
                start = other.end
        return [piece for piece in (*pieces, Extent(start, self.end)) if piece.size > 0]


def merged(extents: Iterable[Extent]) -> list[Extent]:
    """The extents in order, with those that overlap or touch joined."""
    result: list[Extent] = []
    for extent in sorted(extents):
        if result and extent.start <= result[-1].end:
            result[-1] = Extent(result[-1].start, max(result[-1].end, extent.end))
        elif extent.size > 0:
            result.append(extent)
    return result


def _read_page_number(label: str) -> PageNumber | None:
    found = _PAGE_LABEL.fullmatch(label)
    return (found[1].upper(), int(found[2])) if found else None


def page_ranges(text: str) -> list[tuple[PageNumber, PageNumber]]:
    """The ranges in "4-7, 12 and F-1 through F-30"."""
    ranges = []
    for start, end in _PAGE_RANGE.findall(text):
        first, last = _read_page_number(start), _read_page_number(end or start)
        if first and last:
            ranges.append((first, (last[0] or first[0], last[1])))
    return ranges


class Outline:
    def __init__(self, number: int, layout: Layout) -> None:
        self.number = number
        self.layout = layout
        self.markdown = layout.markdown
        self.blocks = layout.blocks
        self.whole = Extent(0, len(layout.markdown))
        self._titles: dict[Extent, list[Title]] = {}

    def index_at(self, offset: int) -> int:
        return bisect_right(self.blocks, offset, key=_START) - 1

    def block_at(self, offset: int) -> Block:
        return self.blocks[self.index_at(offset)]

    def blocks_in(self, extent: Extent) -> list[Block]:
        first = bisect_left(self.blocks, extent.start, key=_START)
        return self.blocks[first : bisect_left(self.blocks, extent.end, first, key=_START)]

    def line_end(self, offset: int) -> int:
        end = self.markdown.find("\n", offset)
        return end if end >= 0 else len(self.markdown)

    def prose_length(self, extent: Extent) -> int:
        """How many characters are in full paragraphs, as opposed to titles, contents lines and tables."""
        return sum(block.end - block.start for block in self.blocks_in(extent) if self.is_prose(block))

    def is_prose(self, block: Block) -> bool:
        """Some filers make a block of every printed line; those that open mid-sentence show it to be prose."""
        size = block.end - block.start
        is_long = size >= SHORTEST_PROSE or (size >= SHORTEST_PROSE / 2.5 and self.markdown[block.start].islower())
        return is_long and block.kind in ("paragraph", "list")

    def titles_in(self, extent: Extent) -> list[Title]:
        if extent not in self._titles:
            self._titles[extent] = list(read_titles(self.markdown, self.blocks_in(extent)))
        return self._titles[extent]

    def title_at(self, offset: int, within: Extent) -> Title | None:
        return next((title for title in self.titles_in(within) if title.start == offset), None)

    def text_under(self, title: Title, within: Extent, continuation: re.Pattern[str] | None = None) -> Extent:
        """A title and its text, up to the next title of the same rank or higher that follows some prose.

        A later title that `continuation` matches does not end it.
        """
        titles = self.titles_in(within)
        read_to, has_prose = title.start, False
        for later in titles[bisect_right(titles, title.start, key=_START) :]:
            if later.level > title.level or later.words.startswith(title.words + " cont"):
                continue
            if continuation and continuation.search(later.words) and not _NUMBERED_TITLE.match(later.words):
                continue
            has_prose = has_prose or self.prose_length(Extent(read_to, later.start)) > 0
            read_to = later.start
            if later.words != title.words and (has_prose or later.level < title.level):
                return Extent(title.start, later.start)
        return Extent(title.start, within.end)

    def page_extent(self, physical: int) -> Extent:
        first, after = (bisect_left(self.blocks, page, key=_PHYSICAL_PAGE) for page in (physical, physical + 1))
        return Extent(*(self.blocks[at].start if at < len(self.blocks) else self.whole.end for at in (first, after)))

    def printed_pages(self, first: PageNumber, last: PageNumber, after: int = 0) -> Extent | None:
        """The printed pages from `first` to `last`. Numbering can start again, so `after` says where to look."""
        starts = [page for page in self._physical_pages.get(first, ()) if self.page_extent(page).end > after]
        ends = [page for page in self._physical_pages.get(last, ()) if starts and page >= starts[0]]
        if not ends:
            return None
        return Extent(max(self.page_extent(starts[0]).start, after), self.page_extent(ends[0]).end)

    @cached_property
    def _physical_pages(self) -> dict[PageNumber, list[int]]:
        """Where each printed page is. A page with no number takes it from the next page, or else the one before."""
        pages = [_read_page_number(label) if label else None for label in self.layout.page_labels]
        labelled = set(pages)
        for step, order in ((1, range(len(pages) - 2, -1, -1)), (-1, range(1, len(pages)))):
            for at in order:
                neighbour = pages[at + step]
                if pages[at] is None and neighbour is not None:
                    guess = (neighbour[0], neighbour[1] - step)
                    pages[at] = guess if guess[1] > 0 and guess not in labelled else None
        physical: dict[PageNumber, list[int]] = {}
        for at, page in enumerate(pages, 1):
            if page is not None:
                physical.setdefault(page, []).append(at)
        return physical
