"""Find the Items whose heading lacks the word "Item": through the contents page, by title, or by position."""

import re
from bisect import bisect_right
from datetime import date

from rapidfuzz import fuzz

from edgar_assets.filings.items.annual_report import find_statements
from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.contents import Entry
from edgar_assets.filings.items.cross_reference import opening_title, rows_of
from edgar_assets.filings.items.headings import Heading, Marks
from edgar_assets.filings.items.outline import RUN_IN, Extent, Outline, Title, merged, plain

FEWEST_TITLES = 3  # that show a report with no Item headings to be arranged by Item
NEAR = 1500
CLOSE_ENOUGH = 85  # of 100

_OFTEN_LEFT_OUT = ("summary", "reserved", "other_information", "foreign_inspections")
_MAIN_PARTS = ("business", "mda", "financial_statements")


class Unlabelled:
    def __init__(self, outline: Outline, form: Form, marks: Marks, headings: list[Heading], entries: list[Entry]):
        self.outline = outline
        self.form = form
        self.marks = marks
        self.labelled = [heading for heading in headings if heading.items]
        self.have = {form.rank(item) for heading in headings for item in heading.items}
        self.listed = {entry.items[0]: entry for entry in reversed(entries) if entry.items}
        self.contents = merged(entry.extent for entry in entries)
        self.found: list[Heading] = []

    def find(self, day: date | None, amended: bool) -> list[Heading]:
        """An amendment has only some Items, so in one only those that its contents list are looked for."""
        left_out = _OFTEN_LEFT_OUT if self.labelled else ("summary",)
        expected = [item for item in self.form.items if item.in_force(day) and item.topic not in left_out]
        wanted = list(self.listed) if amended else [*self.listed, *expected]
        for search in (self._by_contents, self._by_title, self._by_position):
            for item in wanted:
                if self.form.rank(item) not in self.have and (heading := search(item)):
                    self.found.append(heading)
                    self.have.update(map(self.form.rank, heading.items))
        if self.labelled:
            return self.found
        # A title that ranks below those of the main parts is a subheading in one of them.
        by_title = [heading for heading in self.found if heading.method == "title"]
        lowest = max((h.style[0] for h in self.found if h.items[0].topic in _MAIN_PARTS), default=0) or RUN_IN
        for heading in by_title:
            heading.inside = heading.style[0] > lowest and heading.items[0] not in self.listed
        found = [h for h in self.found if not (h.inside and h.items[0].topic in _OFTEN_LEFT_OUT)]
        return found if sum(not heading.inside for heading in found) >= FEWEST_TITLES else []

    def _by_contents(self, item: Item) -> Heading | None:
        """The title that an entry's link or page leads to. Either can be wrong, so a title must confirm it."""
        if (entry := self.listed.get(item)) is None:
            return None
        outline, rows = self.outline, rows_of(self.outline, entry)
        links = [link.target for link in outline.layout.links if entry.extent.holds(link.offset)]
        anchors = [outline.layout.anchors[target] for target in links[:3] if target in outline.layout.anchors]
        pages = [page for row in rows[:1] for first, _ in row.pages[:1] if (page := outline.printed(first, first))]
        for place in [Extent(anchor, anchor + NEAR // 3) for anchor in anchors] + pages:
            title = opening_title(outline, entry, rows[0] if rows else None, place)
            if title and self._is_free(title.start):
                inside = item.topic not in _MAIN_PARTS and self._is_under_other_entry(entry)
                return _at_title(title, entry.items, "contents", inside)
        return None

    def _is_under_other_entry(self, entry: Entry) -> bool:
        """Whether its page falls among the sub-entries of another Item, as market risk does in a bank's MD&A."""
        own = [first for row in rows_of(self.outline, entry) for first, _ in row.pages]
        others = ([first for row in rows_of(self.outline, e) for first, _ in row.pages] for e in self.listed.values())
        return any(own and pages and pages[0] < own[0] < pages[-1] for pages in others)

    def _by_title(self, item: Item) -> Heading | None:
        """The Item's own title, standing where the order of the form puts it."""
        gap = self._gap(item)
        titles = self.outline.titles_in(gap)
        own = [
            title
            for title, below in zip(titles, [*titles[1:], None], strict=False)
            if title.level < RUN_IN and _is_whole_title(item, title.words)
            if self._is_free(title.start) and not self._is_listed(item, title, below)
        ]
        if not own:
            return self._run_on(item, gap)
        title = min(own, key=lambda title: title.level)
        # Among headings that say "Item", a title that does not, and that the contents omit, is a subheading.
        stands_alone = item in self.listed or item.topic in _MAIN_PARTS or title.words[0].isdigit()
        inside = not stands_alone and any(h.end == gap.start and h.items[0].part == item.part for h in self.labelled)
        return _at_title(title, (item,), "title", inside)

    def _is_listed(self, item: Item, title: Title, below: Title | None) -> bool:
        """In a list of contents with no numbers, a later Item's title comes straight after this one."""
        if below is None or below.start - title.end > len("\n\n"):
            return False
        later = (other for other in self.form.items if self.form.rank(other) > self.form.rank(item))
        return any(_is_whole_title(other, below.words) for other in later)

    def _run_on(self, item: Item, gap: Extent) -> Heading | None:
        """A heading that the filer's markup left on the end of the paragraph before it."""
        pattern = re.compile(
            rf"(?:(?<=\.) ITEM|(?:(?<=None\.)|(?<=pplicable\.)) Item) {item.number}\.? ([^.\n]{{5,120}})"
        )
        found = pattern.search(self.outline.markdown, *gap) if self.labelled and gap.start else None
        return Heading(found.start() + 1, found.end(), (item,)) if found and item.is_titled(plain(found[1])) else None

    def _by_position(self, item: Item) -> Heading | None:
        """Many reports go straight into the business or the statements, under "Part I" or with no heading at all."""
        gap = self._gap(item)
        opening = [at for at, part in self.marks.parts if part == "I" and gap.holds(at) and self._is_free(at)]
        if item.topic == "business" and opening and gap.end < self.outline.whole.end:
            start = opening[-1]
            return Heading(start, start, (item,), method="position") if gap.end - start > NEAR else None
        statements = find_statements(self.outline, gap) if item.topic == "financial_statements" else None
        if statements is None or self.form.name == "20-F":
            return None
        start = next((at for at in opening if 0 <= statements.extent.start - at < NEAR), statements.extent.start)
        return Heading(start, start, (item,), method="position") if self._is_free(start) else None

    def _gap(self, item: Item) -> Extent:
        rank = self.form.rank(item)
        start = max((h.end for h in self.labelled if self.form.rank(h.items[0]) < rank), default=0)
        return Extent(start, min((h.start for h in self.labelled if h.start >= start), default=self.outline.whole.end))

    def _is_free(self, offset: int) -> bool:
        taken = any(heading.start == offset for heading in self.labelled + self.found)
        listing = bisect_right(self.contents, offset, key=lambda extent: extent.start)
        return not taken and not (listing and self.contents[listing - 1].holds(offset))


def _at_title(title: Title, items: tuple[Item, ...], method: str, inside: bool) -> Heading:
    return Heading(title.start, title.end, items, method, style=(title.level, False, False), inside=inside)


def _is_whole_title(item: Item, words: str) -> bool:
    """As in "Properties", "2. Properties" and "Properties (Item 2)"."""
    words = words.removeprefix(f"{item.number.lower()} ").removesuffix(f" item {item.number.lower()}")
    if not item.is_titled(words) or words[-1].isdigit():
        return False
    official = plain(item.title)
    if item.topic == "mda":
        return words.startswith(("management", official))
    # Long titles have been reworded at their ends.
    opens_alike = len(words) >= 20 and official.startswith(words.replace(" the ", " ")[:35])
    return opens_alike or fuzz.ratio(official, words) >= CLOSE_ENOUGH
