"""Collect the inline XBRL facts of a filing's documents, and link each to the chunk that shows it."""

from bisect import bisect_right
from collections.abc import Sequence

from edgar_assets.filings.conversion import ConvertedDocument
from edgar_assets.filings.xbrl.inline import LocatedFact
from edgar_assets.filings.xbrl.resources import Resources

_LONGEST_PARAGRAPH = 20_000


def inline_facts(converted: Sequence[ConvertedDocument]) -> list[list[LocatedFact]]:
    """The facts of each document. A report in several files keeps its contexts in one; a fee exhibit has its own."""
    shared = Resources()
    for each in reversed(converted):
        shared.contexts |= each.inline.resources.contexts
        shared.units |= each.inline.resources.units
    return [each.inline.facts(shared) for each in converted]


def link_to_chunks(facts: Sequence[LocatedFact], converted: ConvertedDocument) -> None:
    document, offset_of = converted.document, converted.offset_map.offset
    markdown, chunks = document.markdown, document.chunks
    starts = [chunk.start for chunk in chunks]
    for fact, position, shown in facts:
        if position < 0:
            continue
        offset = offset_of(position)
        index = bisect_right(starts, offset) - 1
        if markdown[chunks[index].end - 1] != "\n":  # the chunk ends inside a paragraph, which may be this one
            offset = max(offset, markdown.find(shown[:40], offset, offset + _LONGEST_PARAGRAPH))
            index = bisect_right(starts, offset) - 1
        fact.document, fact.chunk = document.number, index
