"""The facts of a whole filing, and the chunks that show them."""

from bisect import bisect_right
from collections.abc import Sequence

from edgar_assets.filings.conversion import Converted
from edgar_assets.filings.xbrl.inline import ShownFact
from edgar_assets.filings.xbrl.resources import Resources

_LONGEST_PARAGRAPH = 20_000


def inline_facts(converted: Sequence[Converted]) -> list[list[ShownFact]]:
    """The facts of each document. A report in several files keeps its contexts in one; a fee exhibit has its own."""
    shared = Resources()
    for each in reversed(converted):
        shared.contexts |= each.inline.resources.contexts
        shared.units |= each.inline.resources.units
    return [each.inline.facts(shared) for each in converted]


def link_to_chunks(facts: Sequence[ShownFact], converted: Converted) -> None:
    document, offset_of = converted.document, converted.places.offset
    markdown, chunks = document.markdown, document.chunks
    starts = [chunk.start for chunk in chunks]
    for fact, place, shown in facts:
        if place < 0:
            continue
        offset = offset_of(place)
        index = bisect_right(starts, offset) - 1
        if markdown[chunks[index].end - 1] != "\n":  # the chunk ends inside a paragraph, which may be this one
            offset = max(offset, markdown.find(shown[:40], offset, offset + _LONGEST_PARAGRAPH))
            index = bisect_right(starts, offset) - 1
        fact.document, fact.chunk = document.number, index
