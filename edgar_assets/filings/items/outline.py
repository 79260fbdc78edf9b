"""One document as a reader skims it: its blocks, its titles and its printed pages, found by offset."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from edgar_assets.filings.blocks import Block, Layout

# Titles that styling did not make headings rank below the six levels of those that it did.
CAPITALS, SHORT_LINE, RUN_IN, IN_TABLE = 7, 8, 9, 10
LONGEST_TITLE = 140
SHORTEST_PROSE = 130

_PLAIN = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_RUN_IN = re.compile(
    r"(?:(?i:note) \w{1,2}\W{1,3}|\(?\d{1,2}\\?[.)] )?[A-Z][\w'’-]*+"
    r"(?:,? (?:[A-Z][\w'’-]*+|and|of|the|for|on|to|in|&)){0,9}+(?:[.:] | ?[-–—]+ ?)(?=[A-Z])"
    # Plain text loses the line break after a title, so that only capitals or a new sentence show where it ends.
    r"|(?:[A-Z]{3,}+,? (?:(?:OF|&) )?){2,9}(?=[A-Za-z]+\b[^A-Z])|[A-Z][a-z]++(?: [A-Za-z]++){0,4}? (?=(?:The|Our|We) )"
)
_STARTS_ANEW = re.compile(r"note \w{1,2}\b|item |\d")
_LEAVES_OPEN = frozenset(("a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "that", "the", "to", "with"))
# The title of a statement, a note or the MD&A that is set in a table's first cell.
_CORNER = re.compile(
    r"(?i)[|\-\n ]{2,200}+"
    r"((?=notes? (?:to|\d)|management.s disc|[^|]{0,40}?(?:statements? of|balance sheet))[^|]{6,140})"
)
_PAGE = re.compile(r"(?i)([a-z]{0,3})\W{0,3}(\d{1,4})")
_START = attrgetter("start")
_PAGE_NUMBER = attrgetter("page")

Page = tuple[str, int]  # "F-3" is ("F", 3)


def cased_words(text: str) -> str:
    """Words and numbers with single spaces, so that titles compare whatever their punctuation."""
    ascii_text = text.replace("’", "").replace("&", " and ").encode("ascii", "replace")
    return " ".join(ascii_text.translate(_PLAIN, b"'").decode().split())


def plain(text: str) -> str:
    return cased_words(text).lower()


def read_page(label: str) -> Page | None:
    found = _PAGE.fullmatch(label)
    return (found[1].upper(), int(found[2])) if found else None


class Extent(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def holds(self, offset: int) -> bool:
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
    """The same characters in order, each once."""
    result: list[Extent] = []
    for extent in sorted(extents):
        if result and extent.start <= result[-1].end:
            result[-1] = Extent(result[-1].start, max(result[-1].end, extent.end))
        elif extent.size > 0:
            result.append(extent)
    return result


class Title(NamedTuple):
    start: int
    end: int
    level: int
    words: str  # plain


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

    def prose_in(self, extent: Extent) -> int:
        """How many characters stand in full paragraphs, as opposed to titles, contents lines and tables."""
        return sum(block.end - block.start for block in self.blocks_in(extent) if self.is_prose(block))

    def is_prose(self, block: Block) -> bool:
        """Some filers make a block of every printed line; those that open mid-sentence show it to be prose."""
        size = block.end - block.start
        is_long = size >= SHORTEST_PROSE or (size >= SHORTEST_PROSE / 2.5 and self.markdown[block.start].islower())
        return is_long and block.kind in ("paragraph", "list")

    def titles_in(self, extent: Extent) -> list[Title]:
        if extent not in self._titles:
            self._titles[extent] = list(self._read_titles(extent))
        return self._titles[extent]

    def _read_titles(self, extent: Extent) -> Iterator[Title]:
        markdown = self.markdown
        for block in self.blocks_in(extent):
            start, end, kind = block.start, block.end, block.kind
            if kind == "heading":
                yield Title(start, end, block.level, plain(markdown[start:end]))
            elif kind == "table":
                if found := _CORNER.match(markdown, start, end):
                    yield Title(start, start, IN_TABLE, plain(found[1]))
            elif kind == "preformatted":
                yield from self._titles_above_columns(block)
            elif end - start <= LONGEST_TITLE and (markdown[end - 1] not in ".,;" or end - start < 50):
                text = markdown[start:end]
                if kind == "paragraph" and not self._is_line_of_prose(block):
                    yield Title(start, end, CAPITALS if text.isupper() else SHORT_LINE, plain(text))
            elif 3 < block.lead <= LONGEST_TITLE:
                yield Title(start, start + block.lead, RUN_IN, plain(markdown[start : start + block.lead]))
            elif found := _RUN_IN.match(markdown, start, end):
                yield Title(start, found.end(), RUN_IN, plain(found[0]))

    def _is_line_of_prose(self, block: Block) -> bool:
        """Where every printed line is a block: it carries on a sentence, or the next line carries it on."""
        first, following = self.markdown[block.start], self.markdown[block.end + 2 : block.end + 3]
        last_word = self.markdown[block.start : block.end].rpartition(" ")[2]
        return first.islower() or following.islower() or last_word in _LEAVES_OPEN

    def _titles_above_columns(self, block: Block) -> Iterator[Title]:
        """Plain-text filers often put a statement's title inside the table."""
        for line in self.markdown[block.start : min(block.end, block.start + 600)].split("\n")[1:6]:
            text, _, beside = line.strip().partition("   ")
            if text[:1].isupper() and not any(map(str.isdigit, beside)):
                yield Title(block.start, block.start, CAPITALS if text.isupper() else SHORT_LINE, plain(text))

    def under(self, title: Title, within: Extent, carries_on: re.Pattern[str] | None = None) -> Extent:
        """A title and its text, up to the next title of the same rank or higher that follows some prose."""
        titles = self.titles_in(within)
        read_to, has_prose = title.start, False
        for later in titles[bisect_right(titles, title.start, key=_START) :]:
            if later.level <= title.level and not later.words.startswith(title.words + " cont"):
                if carries_on and carries_on.search(later.words) and not _STARTS_ANEW.match(later.words):
                    continue
                has_prose = has_prose or self.prose_in(Extent(read_to, later.start)) > 0
                read_to = later.start
                if later.words != title.words and (has_prose or later.level < title.level):
                    return Extent(title.start, later.start)
        return Extent(title.start, within.end)

    def page_extent(self, physical: int) -> Extent:
        first, after = (bisect_left(self.blocks, page, key=_PAGE_NUMBER) for page in (physical, physical + 1))
        return Extent(*(self.blocks[at].start if at < len(self.blocks) else self.whole.end for at in (first, after)))

    def printed(self, first: Page, last: Page, after: int = 0) -> Extent | None:
        """The printed pages from `first` to `last`. Numbering can start again, so `after` says where to look."""
        starts = [page for page in self._physical.get(first, ()) if self.page_extent(page).end > after]
        ends = [page for page in self._physical.get(last, ()) if starts and page >= starts[0]]
        if not ends:
            return None
        return Extent(max(self.page_extent(starts[0]).start, after), self.page_extent(ends[0]).end)

    @cached_property
    def _physical(self) -> dict[Page, list[int]]:
        """Where each printed page is. A page with no number takes it from the next page, or else the one before."""
        pages = [read_page(label) if label else None for label in self.layout.page_labels]
        printed = set(pages)
        for step, order in ((1, range(len(pages) - 2, -1, -1)), (-1, range(1, len(pages)))):
            for at in order:
                neighbour = pages[at + step]
                if pages[at] is None and neighbour is not None:
                    guess = (neighbour[0], neighbour[1] - step)
                    pages[at] = guess if guess[1] > 0 and guess not in printed else None
        physical: dict[Page, list[int]] = {}
        for at, page in enumerate(pages, 1):
            if page is not None:
                physical.setdefault(page, []).append(at)
        return physical
