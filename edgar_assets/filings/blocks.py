"""A converted document: its markdown, and the offsets of its blocks. Sections and chunks are made from it.

The markdown is its blocks joined by one blank line, with nothing before the first or after the last. It has no inline
marks (no bold, no links); a backslash escapes only what would otherwise be read as markup.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

BlockKind = Literal["heading", "paragraph", "list", "table", "preformatted"]
TABLE_KINDS = ("table", "preformatted")


@dataclass(slots=True)
class Block:
    """One block of markdown.

    - heading: one line, `#` marks, a space and the words. Found from styling alone, so a plain "Item 1." is a
      paragraph.
    - paragraph: one line.
    - list: one item, on one line that starts with `- `.
    - table: a pipe table, a line a row. Its first line is the folded header (blank cells if the table has none) and
      its second the `|---|` rule. A table of a single row, or one used for layout, comes as headings and paragraphs.
    - preformatted: fixed-width lines between two lines of three backticks.
    """

    kind: BlockKind
    start: int
    end: int
    page: int  # physical, from 1
    level: int = 0  # of a heading, 1 to 6
    lead_in: int = 0  # in a paragraph, the length of the bold, italic or underlined words that open it
    body_start: int = 0  # in a table or preformatted block, the offset of the first row under the header


class Link(NamedTuple):
    """A link to an anchor of the same document."""

    offset: int  # of the block, or the table row, that holds it
    target: str  # without the "#"


@dataclass(slots=True)
class Layout:
    """A converted document."""

    markdown: str = ""
    blocks: list[Block] = field(default_factory=list)
    page_labels: list[str | None] = field(default_factory=list)  # printed on each physical page: "12", "F-3", "ii"
    anchors: dict[str, int] = field(default_factory=dict)  # id or name: offset of the block or row at or after it
    links: list[Link] = field(default_factory=list)  # in reading order
