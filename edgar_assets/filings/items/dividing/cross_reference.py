"""Map Items to pages in a report that is arranged in its own way and has an index in place of Item headings."""

from collections.abc import Iterator
from typing import NamedTuple

from edgar_assets.filings.items.dividing.entries import Entry, opening_title, rows_of
from edgar_assets.filings.items.drafts import Place, SectionDraft
from edgar_assets.filings.items.extents import Extent, merged
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.titles import Title

LONGEST_PAGE = 8000
MOST_CLAIMS = 500  # a real index has under a hundred page ranges


class _Claim(NamedTuple):
    """One page range of an entry."""

    entry: Entry
    extent: Extent
    title: Title | None  # that it starts at
    is_one_page: bool


def has_page_ranges(outline: Outline, entries: list[Entry]) -> bool:
    """A cross-reference index gives the pages that an Item covers; a contents page only where it starts."""
    ranged = (any(first != last for row in rows_of(outline, entry) for first, last in row.pages) for entry in entries)
    return sum(ranged) >= 2


def map_index(outline: Outline, entries: list[Entry]) -> list[SectionDraft]:
    """A draft for each entry; none if the index leads nowhere."""
    claims = list(_claims(outline, entries))
    if not 0 < len(claims) <= MOST_CLAIMS:
        return []
    drafts = {entry.items: SectionDraft("item", "cross_reference", [], entry.items) for entry in entries}
    # The index is no part of any Item, although it may stand on one's last page.
    index = merged(
        Extent(outline.block_at(entry.extent.start).start, outline.block_at(entry.extent.end - 1).end + len("\n\n"))
        for entry in entries
    )
    wanted: dict[SectionDraft, list[Extent]] = {draft: [] for draft in drafts.values()}
    for claim in claims:
        wanted[drafts[claim.entry.items]] += Extent(claim.extent.start, _end_of(outline, claim, claims)).without(index)
    titles = {claim.title.start: claim.title for claim in claims if claim.title}
    _share_out(outline, wanted, titles)

    for entry in entries:
        draft = drafts[entry.items]
        if not draft.extents and not draft.targets:  # "Not applicable", or a mark for the proxy statement
            draft.targets.append(Place(outline, entry.extent))
        elif len(draft.extents) == 1 and not draft.targets and (title := titles.get(draft.extents[0].start)):
            draft.body = title.end  # it may be no more than a pointer
    return list(drafts.values())


def _claims(outline: Outline, entries: list[Entry]) -> Iterator[_Claim]:
    for entry in entries:
        for row in rows_of(outline, entry):
            for first, last in row.pages:
                if pages := outline.printed(first, last):
                    title = opening_title(outline, entry, row, outline.printed(first, first) or pages)
                    yield _Claim(entry, Extent(title.start if title else pages.start, pages.end), title, first == last)


def _end_of(outline: Outline, claim: _Claim, claims: list[_Claim]) -> int:
    """Where the text of a claim stops: on its last page, or beyond it if the index gives only where it starts."""
    (start, end), title = claim.extent, claim.title
    last_page = outline.page_extent(outline.block_at(end - 1).page)
    tail = Extent(max(start + 1, last_page.start), end)
    stops = [
        other.extent.start
        for other in claims
        if other.title and other.entry.items != claim.entry.items and tail.holds(other.extent.start)
        if other.extent.end > end or title is None or other.title.level <= title.level
    ]
    if title is None:
        return min(stops, default=end)
    if any(item.is_titled(title.words) for item in claim.entry.items):
        own_end = outline.under(title, claim.extent).end
        stops += [own_end] if last_page.start <= own_end < end else []
    if claim.is_one_page and not stops and not any(other.extent.holds(end) for other in claims):
        limit = min((other.extent.start for other in claims if other.extent.start > end), default=end)
        return max(end, outline.under(title, Extent(start, limit)).end)
    return min(stops, default=end)


def _share_out(outline: Outline, wanted: dict[SectionDraft, list[Extent]], titles: dict[int, Title]) -> None:
    """Text that two Items cover is home to the one with the longer stretch, and a target of the other."""

    def precedence(extent: Extent) -> tuple[bool, int]:
        """A page with no title to show which part of it is meant gives way to what is titled on it."""
        return extent.start not in titles and extent.size < LONGEST_PAGE, -extent.size

    stretches = [(extent, draft) for draft, extents in wanted.items() for extent in merged(extents)]
    taken: list[Extent] = []
    for extent, draft in sorted(stretches, key=lambda stretch: precedence(stretch[0])):
        free = extent.without(taken)
        draft.extents = sorted(draft.extents + free)
        draft.targets += [Place(outline, shared) for shared in extent.without(free)]
        draft.targets.sort(key=lambda place: place.extent)
        taken += free
