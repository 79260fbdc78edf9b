"""Divide the primary document into its cover, its Items and its signatures."""

import re
from bisect import bisect_left
from datetime import date

from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.contents import choose_headings, split_contents
from edgar_assets.filings.items.cross_reference import bare_entries, has_page_ranges, map_index
from edgar_assets.filings.items.drafts import Draft
from edgar_assets.filings.items.headings import Heading, Marks, find_marks
from edgar_assets.filings.items.outline import Extent, Outline
from edgar_assets.filings.items.unlabelled import find_unlabelled, implied_first_item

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


def divide(outline: Outline, form: Form, day: date | None, amended: bool) -> list[Draft]:
    """Drafts that cover the document, in its order; none if no Item can be found."""
    marks = find_marks(outline, form, day)
    entries, candidates = split_contents(outline, form, marks.headings)
    headings = choose_headings(form, candidates)
    if form.name != "8-K":
        if not any(item.topic == "mda" for heading in headings for item in heading.items):
            entries = [entry for entry in entries if entry.items] or bare_entries(outline, form, day)
            if len(headings) < len(entries) / 2 and has_page_ranges(outline, entries):
                if drafts := map_index(outline, entries):
                    return _with_the_rest(outline, drafts, marks)
        starts = {heading.start for heading in headings}
        headings += [
            h for h in find_unlabelled(outline, form, day, headings, entries, amended) if h.start not in starts
        ]
        headings.sort(key=lambda heading: heading.start)
        if first := implied_first_item(outline, form, headings, marks.parts):
            headings.insert(0, first)
    return _between_headings(outline, _stacked(headings), marks) if headings else []


def _stacked(headings: list[Heading]) -> list[Heading]:
    """Join headings that stand one above the other over a single text."""
    joined: list[Heading] = []
    for heading in headings:
        above = joined[-1] if joined else None
        topics = (
            {item.topic for item in (*above.items, *heading.items)}
            if above and above.items and heading.items
            else set()
        )
        if (
            above
            and len(topics) > 1
            and any(topics <= group for group in _TOLD_TOGETHER)
            and heading.start - above.end < 9
        ):
            above.items, above.end = above.items + heading.items, heading.end
        else:
            joined.append(heading)
    return joined


def _between_headings(outline: Outline, headings: list[Heading], marks: Marks) -> list[Draft]:
    cuts: dict[int, Heading | str] = {0: "cover"}
    part_starts = [start for start, _ in marks.parts]
    previous: Heading | None = None
    for heading in headings:
        start = _block_start(outline, heading.start)
        item = heading.items[0] if heading.items else None
        if item and (previous is None or previous.items[0].part != item.part):
            near = marks.parts[
                bisect_left(part_starts, previous.end if previous else 0) : bisect_left(part_starts, start)
            ]
            own = [at for at, part in near if part == item.part]
            if own and start - own[-1] < PART_HEADING and outline.block_at(own[-1]).start == own[-1]:
                start = own[-1]
            elif own and previous and outline.block_at(own[-1]).start == own[-1]:
                cuts[own[-1]] = "other"
        cuts[start] = heading
        previous = heading if item else previous
    for start in _signatures(outline, marks, headings[0].start):
        cuts.setdefault(start, "signatures")

    drafts: list[Draft] = []
    by_items: dict[tuple[Item, ...], Draft] = {}
    starts = sorted(cuts)
    for start, end in zip(starts, [*starts[1:], outline.whole.end], strict=True):
        cut, extent = cuts[start], Extent(start, end)
        if isinstance(cut, str) or not cut.items:
            kind = cut if isinstance(cut, str) else "other"
            if drafts and drafts[-1].kind == kind and drafts[-1].extents[-1].end == start:
                drafts[-1].extents[-1] = Extent(drafts[-1].extents[-1].start, end)
            else:
                drafts.append(Draft(kind, "position" if kind == "cover" else "heading", [extent]))
        elif cut.items in by_items:
            by_items[cut.items].extents.append(extent)
        else:
            by_items[cut.items] = Draft("item", cut.method, [extent], cut.items, min(cut.end, end))
            drafts.append(by_items[cut.items])
    return drafts


def _block_start(outline: Outline, offset: int) -> int:
    """A heading in the first row of a table takes the table's opening lines with it."""
    block = outline.block_at(offset)
    return block.start if not outline.markdown[block.start : min(offset, block.start + 400)].strip("|-`\n ") else offset


def _signatures(outline: Outline, marks: Marks, after: int) -> list[int]:
    return [
        _block_start(outline, start)
        for start in marks.signatures
        if start > after and _ATTESTATION.search(outline.markdown, start, start + 500)
    ]


def _with_the_rest(outline: Outline, drafts: list[Draft], marks: Marks) -> list[Draft]:
    """Give a home to the pages that an index assigns to no Item."""
    rest = outline.whole.without(extent for draft in drafts for extent in draft.extents)
    front = [Draft("cover", "position", [rest.pop(0)])] if rest and rest[0].start == 0 else []
    signatures = _signatures(outline, marks, 0)
    signed = [Extent(at, gap.end) for gap in rest if (at := next((s for s in signatures if gap.holds(s)), 0))]
    other = [piece for gap in rest for piece in gap.without(signed)]
    back = [Draft(kind, "position", extents) for kind, extents in (("signatures", signed), ("other", other)) if extents]
    return front + drafts + back
