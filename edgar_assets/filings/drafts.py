"""What a converter collects before the markdown is written: blocks with their styling, and marked places."""

from dataclasses import dataclass, field
from typing import Literal

# A style is an integer: these flags, and above them the font size in half points (0 when it is not stated).
BOLD, ITALIC, UNDERLINE, CENTRED, HEADING, LIST_ITEM, HIDDEN, SUPERSCRIPT = (1 << bit for bit in range(8))
EMPHASIS = BOLD | ITALIC | UNDERLINE
SIZE_SHIFT = 8
FLAGS = (1 << SIZE_SHIFT) - 1


def size_bits(points: float) -> int:
    return round(2 * points) << SIZE_SHIFT


@dataclass(slots=True)
class Draft:
    """A block, or the break between two pages.

    A place is any number that grows through the document. A mark at some place belongs to the first block, or table
    row, whose own place is greater.
    """

    kind: Literal["text", "line", "table", "preformatted", "page"]  # a line is text that follows a single line break
    text: str = ""
    style: int = 0  # of its first words
    lead: int = 0  # the length of the emphasised words that open it
    place: int = 0
    rows: list[tuple[int, int]] | None = None  # the place of each row of a table, and its offset in the text
    body_start: int = 0


@dataclass(slots=True)
class Manuscript:
    drafts: list[Draft] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)  # name: place
    links: list[tuple[int, str]] = field(default_factory=list)  # place, anchor
