"""Divide the primary document into its cover, its Items and its signatures."""

import re
from bisect import bisect_left
from datetime import date
from itertools import product

from edgar_assets.filings.items.annual_report import opens_back_pages
from edgar_assets.filings.items.dividing.contents import split_contents
from edgar_assets.filings.items.dividing.cross_reference import has_page_ranges, map_index
from edgar_assets.filings.items.dividing.entries import FEWEST_ENTRIES, Entry, table_entries
from edgar_assets.filings.items.dividing.headings import Heading, Marks, find_marks
from edgar_assets.filings.items.dividing.sequence import choose_headings
from edgar_assets.filings.items.dividing.unlabelled import Unlabelled
from edgar_assets.filings.items.drafts import Place, SectionDraft, homes
from edgar_assets.filings.items.extents import Extent, merged
from edgar_assets.filings.items.forms import Form, Item
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.topics import told_under

PART_HEADING = 200  # with less than this between them, a Part's heading goes with its first Item

_TOLD_TOGETHER = (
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


def divide(outline: Outline, form: Form, day: date | None, amended: bool) -> list[SectionDraft]:
    """Drafts that cover the document; none if no Item can be found."""
    marks = find_marks(outline, form, day)
    entries, candidates = split_contents(outline, form, marks.headings)
    headings = choose_headings(outline, form, candidates)
    if form.name != "8-K":
        entries = [entry for entry in entries if entry.items]
        if not entries and len(headings) < FEWEST_ENTRIES:
            entries = table_entries(outline, form, day)
        if _is_indexed(outline, headings, entries) and (drafts := map_index(outline, entries)):
            return _with_the_rest(outline, drafts, marks)
        headings += Unlabelled(outline, form, marks, headings, entries).find(day, amended)
        headings.sort(key=lambda heading: heading.start)
    own = _stacked([heading for heading in headings if not heading.inside])
    if not own:
        return []
    drafts = _between_headings(outline, own, marks)
    return _with_inner_items(outline, drafts, [heading for heading in headings if heading.inside])


def _is_indexed(outline: Outline, headings: list[Heading], entries: list[Entry]) -> bool:
    """Whether page ranges stand in for headings, which the body has for few of the listed Items."""
    share = 0.3 if any(heading.has_topic("mda") for heading in headings) else 0.7
    return len(headings) < share * len({entry.items for entry in entries}) and has_page_ranges(outline, entries)


def _stacked(headings: list[Heading]) -> list[Heading]:
    """Join headings that stand one above the other over a single text."""
    joined = headings[:1]
    for heading in headings[1:]:
        above = joined[-1]
        topics = {item.topic for item in above.items + heading.items}
        is_stacked = heading.start - above.end <= len("\n\n") and len(topics) > len(above.items) > 0
        if is_stacked and any(topics <= group for group in _TOLD_TOGETHER):
            above.items, above.end = above.items + heading.items, heading.end
        else:
            joined.append(heading)
    return joined


def _between_headings(outline: Outline, headings: list[Heading], marks: Marks) -> list[SectionDraft]:
    cuts = _cuts(outline, headings, marks)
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


def _cuts(outline: Outline, headings: list[Heading], marks: Marks) -> dict[int, Heading | str]:
    """By offset, what starts there: an Item, or the kind of a section that is none."""
    cuts: dict[int, Heading | str] = {0: "cover"}
    part_starts = [start for start, _ in marks.parts]
    read_to, part = 0, None
    for heading in headings:
        start = _block_start(outline, heading.start)
        if heading.items and heading.items[0].part != part:
            between = marks.parts[bisect_left(part_starts, read_to) : bisect_left(part_starts, start)]
            own = [at for at, name in between if name == heading.items[0].part and outline.block_at(at).start == at]
            if own and start - own[-1] < PART_HEADING:
                start = own[-1]
            elif own and read_to:
                cuts[own[-1]] = "other"
            part = heading.items[0].part
        cuts[start] = heading if heading.items else "other"
        read_to = heading.end
    for start in _signatures(outline, marks, headings[0].start):
        cuts.setdefault(start, "signatures")
    return cuts


def _block_start(outline: Outline, offset: int) -> int:
    """A heading in the first row of a table takes the table's opening lines with it."""
    start = outline.block_at(offset).start
    return offset if offset - start > 400 or outline.markdown[start:offset].strip("|-`\n ") else start


def _signatures(outline: Outline, marks: Marks, after: int) -> list[int]:
    return [
        _block_start(outline, start)
        for start in marks.signatures
        if start > after and _ATTESTATION.search(outline.markdown, start, start + 500)
    ]


def _with_inner_items(outline: Outline, drafts: list[SectionDraft], headings: list[Heading]) -> list[SectionDraft]:
    """An Item that is told inside another refers to that text, which keeps its home."""
    result = []
    for draft in drafts:
        result.append(draft)
        for heading, extent in product(headings, draft.extents):
            if extent.holds(heading.start) and (title := outline.title_at(heading.start, extent)):
                target = Place(outline, told_under(heading.items[0], outline, title, extent))
                result.append(SectionDraft("item", heading.method, [], heading.items, targets=[target]))
    return result


def _with_the_rest(outline: Outline, drafts: list[SectionDraft], marks: Marks) -> list[SectionDraft]:
    """Give a home to the pages that an index assigns to no Item."""
    rest = outline.whole.without(place.extent for place in homes(outline, drafts))
    front = [SectionDraft("cover", "position", [rest.pop(0)])] if rest and rest[0].start == 0 else []
    signatures = _signatures(outline, marks, 0)
    signed = merged(Extent(start, gap.end) for gap, start in product(rest, signatures) if gap.holds(start))
    other = [piece for gap in rest for piece in gap.without(signed)]
    back = [SectionDraft("signatures", "position", signed), SectionDraft("other", "position", other)]
    return front + drafts + [draft for draft in back if draft.extents]


def trim_signatures(outline: Outline, drafts: list[SectionDraft]) -> list[SectionDraft]:
    """Set apart what is bound in after the signatures and no Item has claimed: an exhibit index, schedules."""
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
