"""Find a document's titles: headings, short lines, and the words that open a paragraph or a table."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edgar_assets.filings.blocks import Block
from edgar_assets.filings.strings import is_in_title_case

# Titles that styling did not make headings rank below the six levels of those that it did.
CAPITALS, SHORT_LINE, RUN_IN, IN_TABLE = 7, 8, 9, 10
LONGEST_TITLE = 140

_PUNCTUATION_TO_SPACES = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_RUN_IN = re.compile(
    r"(?:(?i:note) \w{1,2}\W{1,3}|\(?\d{1,2}\\?[.)] )?[A-Z][\w'’-]*+"
    r"(?>(?:,? (?:[A-Z][\w'’-]*+|and|of|the|for|on|to|in|&)){0,9})(?:[.:] | ?[-–—]+ ?)(?=[A-Z])"
    # Plain text loses the line break after a title, so that only capitals or a new sentence show where it ends.
    r"|(?:[A-Z]{3,}+,? (?:(?:OF|&) )?){2,9}(?=[A-Za-z]+\b[^A-Z])|[A-Z][a-z]++(?: [A-Za-z]++){0,4}? (?=(?:The|Our|We) )"
)
_JOINING_WORDS = {"a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "that", "the", "to", "with"}
# The title of a statement, a note or the MD&A that is set in a table's first cell.
_TITLE_IN_FIRST_CELL = re.compile(
    r"(?i)[|\-\n ]{2,200}+"
    r"((?=notes? (?:to|\d)|management.s disc|[^|]{0,40}?(?:statements? of|balance sheet))[^|]{6,140})"
)


class Title(NamedTuple):
    start: int
    end: int
    level: int
    words: str  # from `normalize_title`


def title_words(text: str) -> str:
    """Words and numbers with single spaces, so that titles compare whatever their punctuation."""
    ascii_text = text.replace("’", "").replace("&", " and ").encode("ascii", "replace")
    return " ".join(ascii_text.translate(_PUNCTUATION_TO_SPACES, b"'").decode().split())


def normalize_title(text: str) -> str:
    return title_words(text).lower()


def read_titles(markdown: str, blocks: Iterable[Block]) -> Iterator[Title]:
    for block in blocks:
        start, end, kind = block.start, block.end, block.kind
        if kind == "heading":
            yield Title(start, end, block.level, normalize_title(markdown[start:end]))
        elif kind == "table":
            if found := _TITLE_IN_FIRST_CELL.match(markdown, start, end):
                yield Title(start, start, IN_TABLE, normalize_title(found[1]))
        elif kind == "preformatted":
            yield from _titles_above_columns(markdown, block)
        elif end - start <= LONGEST_TITLE and not _is_sentence(markdown[start:end]):
            if kind == "paragraph" and not _is_line_of_prose(markdown, block):
                yield _unstyled(start, end, markdown[start:end])
        elif 3 < block.lead_in <= LONGEST_TITLE:
            yield Title(start, start + block.lead_in, RUN_IN, normalize_title(markdown[start : start + block.lead_in]))
        elif found := _RUN_IN.match(markdown, start, end):
            yield Title(start, found.end(), RUN_IN, normalize_title(found[0]))


def _is_sentence(line: str) -> bool:
    return line[-1] in ".,;" and len(line) >= 50 and not is_in_title_case(line)


def _unstyled(start: int, end: int, text: str) -> Title:
    return Title(start, end, CAPITALS if text.isupper() else SHORT_LINE, normalize_title(text))


def _is_line_of_prose(markdown: str, block: Block) -> bool:
    """Where every printed line is a block: whether this one continues a sentence, or the next continues it."""
    first, following = markdown[block.start], markdown[block.end + 2 : block.end + 3]
    last_word = markdown[block.start : block.end].rpartition(" ")[2]
    return first.islower() or following.islower() or last_word in _JOINING_WORDS


def _titles_above_columns(markdown: str, block: Block) -> Iterator[Title]:
    """Plain-text filers often put a statement's title inside the table."""
    for line in markdown[block.start : min(block.end, block.start + 600)].split("\n")[1:6]:
        text, _, beside = line.strip().partition("   ")
        if text[:1].isupper() and not any(map(str.isdigit, beside)):
            yield _unstyled(block.start, block.start, text)
