"""The output of a converter, before the markdown is written: styled blocks, anchors and links."""

from dataclasses import dataclass, field
from typing import Literal

# A style is an integer: these flags, and above them the font size in half points (0 when it is not stated).
BOLD, ITALIC, UNDERLINE, CENTRED, HEADING, LIST_ITEM, HIDDEN, SUPERSCRIPT = (1 << bit for bit in range(8))
EMPHASIS = BOLD | ITALIC | UNDERLINE
SIZE_SHIFT = 8
FLAGS = (1 << SIZE_SHIFT) - 1
DraftKind = Literal["text", "line", "table", "preformatted", "page"]  # a line is text after a single line break


def size_bits(points: float) -> int:
    return round(2 * points) << SIZE_SHIFT


@dataclass(slots=True)
class DraftBlock:
    """A block, or the break between two pages.

    A position is any number that grows through the document. An anchor, link or fact at some position belongs to the
    first block, or table row, whose own position is greater.
    """

    kind: DraftKind
    text: str = ""
    style: int = 0  # of its first words
    lead_in: int = 0  # the length of the emphasised words that open it
    position: int = 0
    rows: list[tuple[int, int]] | None = None  # the position of each row of a table, and its offset in the text
    body_start: int = 0


@dataclass(slots=True)
class DraftDocument:
    drafts: list[DraftBlock] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)  # name: position
    links: list[tuple[int, str]] = field(default_factory=list)  # position, anchor
