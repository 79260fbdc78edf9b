"""Map Items to pages in a report that is arranged in its own way and has an index in place of Item headings."""

from collections.abc import Iterator
from typing import NamedTuple

from edgar_assets.filings.items.drafts import Location, SectionDraft
from edgar_assets.filings.items.outline import Extent, Outline, merged
from edgar_assets.filings.items.segmentation.contents import ContentsEntry, find_opening_title, rows_of
from edgar_assets.filings.items.titles import Title

LONGEST_PAGE = 8000
MOST_RANGES = 500  # a real index has under a hundred page ranges


class _PageRange(NamedTuple):
    """One page range of an entry."""

    entry: ContentsEntry
    extent: Extent
    title: Title | None  # that it starts at
    is_one_page: bool


def has_page_ranges(outline: Outline, entries: list[ContentsEntry]) -> bool:
    """Whether the entries give page ranges, as a cross-reference index does, and not only first pages."""
    ranged = (any(first != last for row in rows_of(outline, entry) for first, last in row.pages) for entry in entries)
    return sum(ranged) >= 2


def sections_from_index(outline: Outline, entries: list[ContentsEntry]) -> list[SectionDraft]:
    """A draft section for each entry; none if the cited pages cannot be found."""
    ranges = list(_page_ranges(outline, entries))
    if not 0 < len(ranges) <= MOST_RANGES:
        return []
    drafts = {entry.items: SectionDraft("item", "cross_reference", [], entry.items) for entry in entries}
    # The index is no part of any Item, although it may stand on one's last page.
    index = merged(
        Extent(outline.block_at(entry.extent.start).start, outline.block_at(entry.extent.end - 1).end + len("\n\n"))
        for entry in entries
    )
    wanted: dict[SectionDraft, list[Extent]] = {draft: [] for draft in drafts.values()}
    for cited in ranges:
        wanted[drafts[cited.entry.items]] += Extent(cited.extent.start, _end_of(outline, cited, ranges)).without(index)
    titles = {cited.title.start: cited.title for cited in ranges if cited.title}
    _assign_overlaps(outline, wanted, titles)

    for entry in entries:
        draft = drafts[entry.items]
        if not draft.extents and not draft.targets:  # "Not applicable", or a mark for the proxy statement
            draft.targets.append(Location(outline, entry.extent))
        elif len(draft.extents) == 1 and not draft.targets and (title := titles.get(draft.extents[0].start)):
            draft.body = title.end  # it may be no more than a pointer
    return list(drafts.values())


def _page_ranges(outline: Outline, entries: list[ContentsEntry]) -> Iterator[_PageRange]:
    for entry in entries:
        for row in rows_of(outline, entry):
            for first, last in row.pages:
                if pages := outline.printed_pages(first, last):
                    title = find_opening_title(outline, entry, row, outline.printed_pages(first, first) or pages)
                    extent = Extent(title.start if title else pages.start, pages.end)
                    yield _PageRange(entry, extent, title, first == last)


def _end_of(outline: Outline, cited: _PageRange, ranges: list[_PageRange]) -> int:
    """Where the text of a page range ends: on its last page, or beyond it if the index gives only its first page."""
    (start, end), title = cited.extent, cited.title
    last_page = outline.page_extent(outline.block_at(end - 1).page)
    tail = Extent(max(start + 1, last_page.start), end)
    stops = [
        other.extent.start
        for other in ranges
        if other.title and other.entry.items != cited.entry.items and tail.contains(other.extent.start)
        if other.extent.end > end or title is None or other.title.level <= title.level
    ]
    if title is None:
        return min(stops, default=end)
    if any(item.matches_title(title.words) for item in cited.entry.items):
        own_end = outline.text_under(title, cited.extent).end
        stops += [own_end] if last_page.start <= own_end < end else []
    if cited.is_one_page and not stops and not any(other.extent.contains(end) for other in ranges):
        limit = min((other.extent.start for other in ranges if other.extent.start > end), default=end)
        return max(end, outline.text_under(title, Extent(start, limit)).end)
    return min(stops, default=end)


def _assign_overlaps(outline: Outline, wanted: dict[SectionDraft, list[Extent]], titles: dict[int, Title]) -> None:
    """Give text that two Items cover to the one with the longer range, and make it a target of the other."""

    def precedence(extent: Extent) -> tuple[bool, int]:
        """Longest first, but a page with no matching title comes after the titled ranges on it."""
        return extent.start not in titles and extent.size < LONGEST_PAGE, -extent.size

    pieces = [(extent, draft) for draft, extents in wanted.items() for extent in merged(extents)]
    taken: list[Extent] = []
    for extent, draft in sorted(pieces, key=lambda piece: precedence(piece[0])):
        free = extent.without(taken)
        draft.extents = sorted(draft.extents + free)
        draft.targets += [Location(outline, shared) for shared in extent.without(free)]
        draft.targets.sort(key=lambda location: location.extent)
        taken += free
