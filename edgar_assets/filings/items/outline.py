"""One document as a reader skims it: its blocks, its titles and its printed pages, found by offset."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

from edgar_assets.filings.blocks import Block, Layout

RUN_IN = 8  # the level of a title that opens a paragraph
UNSTYLED = 7  # and of one that is only a short line
LONGEST_TITLE = 160

_WORDS = re.compile(r"[a-z0-9]+").findall
_RUN_IN = re.compile(r"(?:(?i:note) \w{1,2}\W{1,3}|\(?\d{1,2}[.)] )?[A-Z][^.:]{2,80}?(?:[.:]| ?[-–—]+)(?= ?[A-Z][a-z ])")
_LINE = re.compile(r"(?m)^[ |]*([A-Z(\d][^\n|]{3,120}?)[ |]*$")


def plain(text: str) -> str:
    """Lower-case words and numbers with single spaces, so that titles compare whatever their punctuation."""
    return " ".join(_WORDS(text.lower().replace("&", " and ").replace("'", "").replace("’", "")))


class Extent(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def holds(self, other: "Extent") -> bool:
        return self.start <= other.start and other.end <= self.end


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
        self.starts = [block.start for block in layout.blocks]

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def block_at(self, offset: int) -> Block:
        return self.blocks[self.index_at(offset)]

    def blocks_in(self, start: int, end: int) -> list[Block]:
        return self.blocks[bisect_left(self.starts, start) : bisect_left(self.starts, end)]

    def line_end(self, offset: int) -> int:
        end = self.markdown.find("\n", offset)
        return end if end >= 0 else len(self.markdown)
