"""Find the Items whose heading lacks the word "Item": through the contents page, or by their titles alone."""

from datetime import date

from rapidfuzz import fuzz

from edgar_assets.filings.items.annual_report import find_statements
from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.contents import Entry
from edgar_assets.filings.items.cross_reference import opening_title, rows_of
from edgar_assets.filings.items.headings import STRONG, Heading
from edgar_assets.filings.items.outline import RUN_IN, Extent, Outline, Title, plain

FEWEST_TITLES = 4  # that show a report with no Item headings to be arranged by Item

_OFTEN_LEFT_OUT = ("summary", "reserved", "other_information", "foreign_inspections")


def find_unlabelled(
    outline: Outline, form: Form, day: date | None, headings: list[Heading], entries: list[Entry], amended: bool
) -> list[Heading]:
    have = {form.rank(item) for heading in headings for item in heading.items}
    listed = {
        entry.items[0]: entry for entry in reversed(entries) if entry.items and form.rank(entry.items[0]) not in have
    }
    contents = [entry.extent for entry in entries]
    found = [heading for entry in listed.values() if (heading := _by_contents(outline, entry, contents))]
    have.update(form.rank(item) for heading in found for item in heading.items)

    wanted = dict.fromkeys(listed)
    if not amended:
        wanted |= {item: None for item in form.items if item.in_force(day) and item.topic not in _OFTEN_LEFT_OUT}
    by_title = []
    for item in wanted:
        if form.rank(item) not in have and (heading := _by_title(outline, form, item, headings, contents)):
            by_title.append(heading)
            have.add(form.rank(item))
    if not headings and len(found) + len(by_title) < FEWEST_TITLES:
        return []
    return list({heading.start: heading for heading in by_title + found}.values())


def _by_contents(outline: Outline, entry: Entry, contents: list[Extent]) -> Heading | None:
    """The title that an entry's link or page leads to. Either can be wrong, so a title must be there."""
    rows = rows_of(outline, entry)
    links = [link for link in outline.layout.links if entry.extent.holds(link.offset)]
    anchors = [outline.layout.anchors[link.target] for link in links[:3] if link.target in outline.layout.anchors]
    places = [Extent(anchor, anchor + 400) for anchor in anchors]
    places += [page for row in rows[:1] for first, _ in row.pages[:1] if (page := outline.printed(first, first))]
    for place in places:
        title = opening_title(outline, entry, rows[0] if rows else None, place)
        if title and not any(extent.holds(title.start) for extent in contents):
            return _heading(title, entry.items, "contents")
    return None


def _by_title(
    outline: Outline, form: Form, item: Item, headings: list[Heading], contents: list[Extent]
) -> Heading | None:
    """The Item's own title, standing where the order of the form puts it."""
    gap = _gap(outline, form, item, headings)
    official = plain(item.title)
    titles = [
        title
        for title in outline.titles_in(gap)
        if title.level < RUN_IN and _is_whole_title(item, official, title.words.removeprefix(item.number.lower() + " "))
        if not any(extent.holds(title.start) for extent in contents)
    ]
    return _heading(min(titles, key=lambda title: title.level), (item,), "title") if titles else None


def _is_whole_title(item: Item, official: str, words: str) -> bool:
    if not item.is_titled(words) or words[-1].isdigit():
        return False
    if item.topic == "mda":
        return words.startswith("management")
    return fuzz.ratio(official, words) >= 85 or (len(words) >= 20 and official.startswith(words[:40]))


def _gap(outline: Outline, form: Form, item: Item, headings: list[Heading]) -> Extent:
    rank = form.rank(item)
    start = max((h.end for h in headings if h.items and form.rank(h.items[0]) < rank), default=0)
    return Extent(start, min((h.start for h in headings if h.items and h.start >= start), default=outline.whole.end))


def _heading(title: Title, items: tuple[Item, ...], method: str) -> Heading:
    return Heading(title.start, title.end, items, title.words, STRONG, method=method)


def implied_first_item(
    outline: Outline, form: Form, headings: list[Heading], parts: list[tuple[int, str]]
) -> Heading | None:
    """Many quarterly reports go straight from "Part I", or from the cover, into the statements."""
    first = form.items[0]
    if form.name != "10-Q" or not headings or any(first in heading.items for heading in headings):
        return None
    front = Extent(0, headings[0].start)
    statements = find_statements(outline, front)
    if statements is None:
        return None
    opening = [start for start, part in parts if part == "I" and 0 <= statements.start - start < 1500]
    start = opening[-1] if opening else statements.start
    return Heading(start, outline.line_end(start), (first,), "", STRONG, method="position")
