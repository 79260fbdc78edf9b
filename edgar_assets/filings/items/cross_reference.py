"""Map Items to pages in a report that is arranged in its own way and has an index in place of Item headings."""

import re
from datetime import date
from typing import NamedTuple

from rapidfuzz import fuzz

from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.contents import Entry
from edgar_assets.filings.items.drafts import Draft, Place
from edgar_assets.filings.items.numbering import identify
from edgar_assets.filings.items.outline import Extent, Outline, Page, Title, merged, plain
from edgar_assets.filings.items.references import page_ranges
from edgar_assets.filings.items.topics import usual_title

FEWEST_ENTRIES = 5
LONGEST_PAGE = 8000
MOST_CLAIMS = 500  # a real index has under a hundred page ranges

_NUMBERED_ROW = re.compile(r"\n\|(?:[^\n|]{0,200}\|){0,3}? (\d{1,2}[A-C]?)\.?(?: \|| [A-Z])[^\n]*")
_ONE_PAGE = r"(?:[A-Z]{1,2}-)?\d{1,3}"
_PAGES_AT_END = re.compile(
    rf"(?:^|[|. ])((?:{_ONE_PAGE}(?:[-–—,; ]|and|to|through|[Pp]ages?)*+)++)(?:\([a-z\d]\)|[*,|. ])*+$"
)
_ITEM_LABEL = re.compile(r"(?i)^[|# ]*(?:part \w+[ |.,]*)?(?:items? )?\d{1,2}[a-k]?\b\.?")
_NOT_A_PAGE = re.compile(
    r"(?i)\b(?:notes?|items?|exhibit|part|december|june|march|september) \d+(?:(?:, | and )\d+)*|10-[KQ]"
)
_NO_ITEM = re.compile(r"(?i)[|# ]*(?:signatures?|(?:exhibit index|index to exhibits))\b")


class Row(NamedTuple):
    words: str
    pages: list[tuple[Page, Page]]


class _Claim(NamedTuple):
    entry: Entry
    extent: Extent
    title: Title | None  # that it starts at


def bare_entries(outline: Outline, form: Form, day: date | None) -> list[Entry]:
    """The rows of an index that gives each Item's number and title but leaves out the word "Item"."""
    found: list[tuple[Item, int]] = []
    for row in _NUMBERED_ROW.finditer(outline.markdown):
        words = plain(_ITEM_LABEL.sub("", row[0][1:200]))
        item = identify(form, day, None, row[1], words)
        if item is not None and item.is_titled(words):
            found.append((item, row.start() + 1))
    if len(found) < FEWEST_ENTRIES:
        return []
    limits = [start for _, start in found[1:]] + [outline.whole.end]
    return [
        Entry((item,), Extent(start, min(limit, outline.block_at(start).end)))
        for (item, start), limit in zip(found, limits, strict=True)
    ]


def rows_of(outline: Outline, entry: Entry) -> list[Row]:
    """Each line of an entry that gives pages."""
    rows = []
    words = ""
    for position, line in enumerate(outline.markdown[entry.extent.start : entry.extent.end].split("\n")):
        line = _NOT_A_PAGE.sub("", _ITEM_LABEL.sub("", line[:400]) if position == 0 else line[:400])
        if _NO_ITEM.match(line):
            break
        found = _PAGES_AT_END.search(line)
        words = (
            plain(line[: found.start()] if found else line).removesuffix("pages").removesuffix("page").strip() or words
        )
        if found:
            rows.append(Row(words, page_ranges(found[1])))
    return rows


def opening_title(outline: Outline, entry: Entry, row: Row | None, page: Extent) -> Title | None:
    """The title on a page with which the text of an entry starts."""
    titles = [title for title in outline.titles_in(page) if not title.words.startswith("part ii ")]
    own = [title for title in titles if any(item.is_titled(title.words) for item in entry.items)]
    named = [title for title in titles if row and _is_same(row.words, title.words)]
    return min(named or own, key=lambda title: title.level, default=None) or usual_title(entry.items[0], titles)


def _is_same(listed: str, printed: str) -> bool:
    return fuzz.ratio(listed, printed) >= 80 or (len(printed) > 20 and listed.startswith(printed))


def has_page_ranges(outline: Outline, entries: list[Entry]) -> bool:
    """A cross-reference index gives the pages that an Item covers; a contents page only where it starts."""
    ranged = (any(first != last for row in rows_of(outline, entry) for first, last in row.pages) for entry in entries)
    return sum(ranged) >= 2


def map_index(outline: Outline, entries: list[Entry]) -> list[Draft]:
    """A draft for each entry. Where two Items cover the same text, it is home to the one with the longer stretch."""
    claims = []
    for entry in entries:
        for row in rows_of(outline, entry):
            for first, last in row.pages:
                if pages := outline.printed(first, last):
                    title = opening_title(outline, entry, row, outline.printed(first, first) or pages)
                    claims.append(_Claim(entry, Extent(title.start if title else pages.start, pages.end), title))
    if not 0 < len(claims) <= MOST_CLAIMS:
        return []
    index = merged(entry.extent for entry in entries)
    index = merged(Extent(outline.block_at(start).start, outline.block_at(end - 1).end + 2) for start, end in index)
    wanted: dict[tuple[Item, ...], list[Extent]] = {entry.items: [] for entry in entries}
    for claim in claims:
        wanted[claim.entry.items] += Extent(claim.extent.start, _end_of(outline, claim, claims)).without(index)
    drafts = {items: Draft("item", "cross_reference", [], items) for items in wanted}
    stretches = [(extent, drafts[items]) for items, extents in wanted.items() for extent in merged(extents)]
    taken: list[Extent] = []
    titled = {claim.extent.start for claim in claims if claim.title}
    # A page with no title to show which part of it is meant gives way to what is titled on it.
    stretches.sort(key=lambda pair: (pair[0].start not in titled and pair[0].size < LONGEST_PAGE, -pair[0].size))
    for extent, draft in stretches:
        free = extent.without(taken)
        draft.extents = sorted(draft.extents + free)
        draft.targets += [Place(outline, shared) for shared in extent.without(free)]
        taken += free
    for entry in entries:
        draft = drafts[entry.items]
        draft.targets.sort(key=lambda place: place.extent)
        if len(draft.extents) == 1 and not draft.targets:  # it may be no more than a pointer
            titles = (c.title for c in claims if c.title and c.extent.start == draft.extents[0].start)
            draft.body = next((title.end for title in titles), 0)
        if not draft.extents and not draft.targets:  # "Not applicable", or a mark for the proxy statement
            draft.targets.append(Place(outline, entry.extent))
    return list(drafts.values())


def _end_of(outline: Outline, claim: _Claim, claims: list[_Claim]) -> int:
    """Where on its last page the text of a claim stops."""
    start, end = claim.extent
    last_page = outline.page_extent(outline.block_at(end - 1).page)
    tail = Extent(max(start + 1, last_page.start), end)
    stops = [
        other.extent.start
        for other in claims
        if other.title and other.entry.items != claim.entry.items and tail.holds(other.extent.start)
        if other.extent.end > end or claim.title is None or other.title.level <= claim.title.level
    ]
    if claim.title and any(item.is_titled(claim.title.words) for item in claim.entry.items):
        own_end = outline.under(claim.title, claim.extent).end
        stops += [own_end] if tail.holds(own_end) else []
    return min(stops, default=end)
