"""Divide the primary document into its cover, its Items and its signatures."""

import re
from bisect import bisect_left
from datetime import date
from itertools import product

from edgar_assets.filings.items.annual_report import opens_back_pages
from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.drafts import Location, SectionDraft, own_locations
from edgar_assets.filings.items.outline import Extent, Outline, merged
from edgar_assets.filings.items.segmentation.contents import (
    FEWEST_ENTRIES,
    ContentsEntry,
    split_contents,
    table_entries,
)
from edgar_assets.filings.items.segmentation.cross_reference import has_page_ranges, sections_from_index
from edgar_assets.filings.items.segmentation.headings import Heading, Landmarks, find_landmarks
from edgar_assets.filings.items.segmentation.selection import choose_headings
from edgar_assets.filings.items.segmentation.unlabelled import UnlabelledItemFinder
from edgar_assets.filings.items.topics import text_on_topic

PART_HEADING_GAP = 200  # with less than this between them, a Part's heading goes with its first Item

_COMBINABLE_TOPICS = (
    {"business", "properties"},
    {"mda", "market_risk"},
    {
        "directors_and_officers",
        "executive_compensation",
        "security_ownership",
        "related_transactions",
        "accountant_fees",
    },
)
_ATTESTATION = re.compile(r"(?i)pursuant\s+to|in\s+accordance\s+with|duly\s+(?:caused|authorized)|hereby\s+certifies")


def segment(outline: Outline, form: Form, day: date | None, amended: bool) -> list[SectionDraft]:
    """Draft sections that cover the whole document; none if no Item can be found."""
    landmarks = find_landmarks(outline, form, day)
    entries, candidates = split_contents(outline, form, landmarks.headings)
    headings = choose_headings(outline, form, candidates)
    if form.name != "8-K":
        entries = [entry for entry in entries if entry.items]
        if not entries and len(headings) < FEWEST_ENTRIES:
            entries = table_entries(outline, form, day)
        if _relies_on_index(outline, headings, entries) and (drafts := sections_from_index(outline, entries)):
            return _add_unassigned_pages(outline, drafts, landmarks)
        headings += UnlabelledItemFinder(outline, form, landmarks, headings, entries).find(day, amended)
        headings.sort(key=lambda heading: heading.start)
    own = _combine_stacked([heading for heading in headings if not heading.is_nested])
    if not own:
        return []
    drafts = _split_at_headings(outline, own, landmarks)
    return _add_nested_items(outline, drafts, [heading for heading in headings if heading.is_nested])


def _relies_on_index(outline: Outline, headings: list[Heading], entries: list[ContentsEntry]) -> bool:
    """Whether a cross-reference index takes the place of headings, which the body has for few of its Items."""
    share = 0.3 if any(heading.has_topic("mda") for heading in headings) else 0.7
    return len(headings) < share * len({entry.items for entry in entries}) and has_page_ranges(outline, entries)


def _combine_stacked(headings: list[Heading]) -> list[Heading]:
    """Combine consecutive headings that share the text under them."""
    joined = headings[:1]
    for heading in headings[1:]:
        above = joined[-1]
        topics = {item.topic for item in above.items + heading.items}
        is_stacked = heading.start - above.end <= len("\n\n") and len(topics) > len(above.items) > 0
        if is_stacked and any(topics <= group for group in _COMBINABLE_TOPICS):
            above.items, above.end = above.items + heading.items, heading.end
        else:
            joined.append(heading)
    return joined


def _split_at_headings(outline: Outline, headings: list[Heading], landmarks: Landmarks) -> list[SectionDraft]:
    cuts = _section_starts(outline, headings, landmarks)
    drafts: list[SectionDraft] = []
    by_items: dict[tuple[Item, ...], SectionDraft] = {}
    starts = sorted(cuts)
    for start, end in zip(starts, [*starts[1:], outline.whole.end], strict=True):
        cut, extent = cuts[start], Extent(start, end)
        if isinstance(cut, str):
            if drafts and drafts[-1].kind == cut and drafts[-1].extents[0].end == start:
                drafts[-1].extents[0] = Extent(drafts[-1].extents[0].start, end)
            else:
                drafts.append(SectionDraft(cut, "position" if cut == "cover" else "heading", [extent]))
        elif cut.items in by_items:
            by_items[cut.items].extents.append(extent)
        else:
            by_items[cut.items] = SectionDraft("item", cut.method, [extent], cut.items, min(cut.end, end))
            drafts.append(by_items[cut.items])
    return drafts


def _section_starts(outline: Outline, headings: list[Heading], landmarks: Landmarks) -> dict[int, Heading | str]:
    """By offset, the heading of the Item that starts there, or else the section's kind."""
    cuts: dict[int, Heading | str] = {0: "cover"}
    part_starts = [start for start, _ in landmarks.parts]
    read_to, part = 0, None
    for heading in headings:
        start = _block_start(outline, heading.start)
        if heading.items and heading.items[0].part != part:
            between = landmarks.parts[bisect_left(part_starts, read_to) : bisect_left(part_starts, start)]
            own = [at for at, name in between if name == heading.items[0].part and outline.block_at(at).start == at]
            if own and start - own[-1] < PART_HEADING_GAP:
                start = own[-1]
            elif own and read_to:
                cuts[own[-1]] = "other"
            part = heading.items[0].part
        cuts[start] = heading if heading.items else "other"
        read_to = heading.end
    for start in _signatures(outline, landmarks, headings[0].start):
        cuts.setdefault(start, "signatures")
    return cuts


def _block_start(outline: Outline, offset: int) -> int:
    """Where a heading's section starts: at the start of its table, if it is in the first row."""
    start = outline.block_at(offset).start
    return offset if offset - start > 400 or outline.markdown[start:offset].strip("|-`\n ") else start


def _signatures(outline: Outline, landmarks: Landmarks, after: int) -> list[int]:
    return [
        _block_start(outline, start)
        for start in landmarks.signatures
        if start > after and _ATTESTATION.search(outline.markdown, start, start + 500)
    ]


def _add_nested_items(outline: Outline, drafts: list[SectionDraft], headings: list[Heading]) -> list[SectionDraft]:
    """Add a section for each Item whose text lies inside another Item, with that text as its target."""
    result = []
    for draft in drafts:
        result.append(draft)
        for heading, extent in product(headings, draft.extents):
            if extent.contains(heading.start) and (title := outline.title_at(heading.start, extent)):
                target = Location(outline, text_on_topic(heading.items[0], outline, title, extent))
                result.append(SectionDraft("item", heading.method, [], heading.items, targets=[target]))
    return result


def _add_unassigned_pages(outline: Outline, drafts: list[SectionDraft], landmarks: Landmarks) -> list[SectionDraft]:
    """Add cover, signature and other sections for the pages that an index assigns to no Item."""
    rest = outline.whole.without(location.extent for location in own_locations(outline, drafts))
    front = [SectionDraft("cover", "position", [rest.pop(0)])] if rest and rest[0].start == 0 else []
    signatures = _signatures(outline, landmarks, 0)
    signed = merged(Extent(start, gap.end) for gap, start in product(rest, signatures) if gap.contains(start))
    other = [piece for gap in rest for piece in gap.without(signed)]
    back = [SectionDraft("signatures", "position", signed), SectionDraft("other", "position", other)]
    return front + drafts + [draft for draft in back if draft.extents]


def split_off_back_pages(outline: Outline, drafts: list[SectionDraft]) -> list[SectionDraft]:
    """Make a section of the pages after the signatures that belong to no Item: an exhibit index, schedules."""
    trimmed = []
    for draft in drafts:
        trimmed.append(draft)
        if draft.kind == "signatures":
            own, *rest = draft.extents
            end = next((title.start for title in outline.titles_in(own) if opens_back_pages(outline, title)), own.end)
            draft.extents = [Extent(own.start, end) if end > own.start else own]
            if rest := own.without(draft.extents) + rest:
                trimmed.append(SectionDraft("other", "position", rest))
    return trimmed
