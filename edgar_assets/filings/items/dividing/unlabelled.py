"""Find the Items whose heading lacks the word "Item": through the contents page, by title, or by position."""

import re
from bisect import bisect_right
from datetime import date

from rapidfuzz import fuzz

from edgar_assets.filings.items.annual_report import find_notes, find_statements
from edgar_assets.filings.items.dividing.entries import Entry, opening_title, rows_of
from edgar_assets.filings.items.dividing.headings import Heading, Marks, Style
from edgar_assets.filings.items.extents import Extent, merged
from edgar_assets.filings.items.forms import Form, Item
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.page_numbers import Page
from edgar_assets.filings.items.titles import RUN_IN, Title, plain

FEWEST_TITLES = 3  # that show a report with no Item headings to be arranged by Item
NEAR = 1500
CLOSE_ENOUGH = 85  # of 100

_OFTEN_LEFT_OUT = ("summary", "reserved", "other_information", "foreign_inspections")
_MAIN_PARTS = ("business", "mda", "financial_statements")
_LONGEST_SUFFIX = 25  # of a title: "(MD&A)", "(Unaudited)"
_NOTE = re.compile(r"note \d+ ")


class Unlabelled:
    """The search for the Items that the labelled headings leave out."""

    def __init__(self, outline: Outline, form: Form, marks: Marks, headings: list[Heading], entries: list[Entry]):
        self.outline = outline
        self.form = form
        self.marks = marks
        self.labelled = [heading for heading in headings if heading.items]
        self.have = {form.rank(item) for heading in headings for item in heading.items}
        # An entry for all of Part I at once says nothing of where each of its Items starts.
        apart = (entry for entry in entries if not {"mda", "financial_statements"} <= {i.topic for i in entry.items})
        self.listed = {entry.items[0]: entry for entry in reversed(list(apart))}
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
        self._mark_those_in_notes()
        return self.found if self.labelled else self._arrangement()

    def _mark_those_in_notes(self) -> None:
        """Legal proceedings that are told in one of the notes do not end the statements."""
        start = next((h.start for h in self.labelled + self.found if h.has_topic("financial_statements")), None)
        if start is None or not self.found:
            return
        end = min((h.start for h in self.labelled if h.start > start), default=self.outline.whole.end)
        if notes := find_notes(self.outline, Extent(start, end)):
            last = max((title.start for title in self.outline.titles_in(notes) if _NOTE.match(title.words)), default=0)
            for heading in self.found:
                heading.inside |= notes.start < heading.start <= last and heading.has_topic("legal_proceedings")

    def _arrangement(self) -> list[Heading]:
        """With no heading that says "Item", enough titles must be found to show that the report follows the form."""
        # A title that ranks below those of the main parts is a subheading in one, unless a Part has started since.
        lowest = max((h.style.level for h in self.found if h.has_topic(*_MAIN_PARTS)), default=0) or RUN_IN
        host = None
        for heading in sorted(self.found, key=lambda heading: heading.start):
            may_be_inside = heading.method == "title" and heading.items[0] not in self.listed
            if may_be_inside and heading.style.level > lowest and not heading.has_topic("controls"):
                heading.inside |= host is None or not any(host < at < heading.start for at, _ in self.marks.parts)
            host = heading.start if heading.has_topic(*_MAIN_PARTS) else host
        found = [heading for heading in self.found if not (heading.inside and heading.has_topic(*_OFTEN_LEFT_OUT))]
        return found if sum(not heading.inside for heading in found) >= FEWEST_TITLES else []

    def _by_contents(self, item: Item) -> Heading | None:
        """The title that an entry's link or page leads to. Either can be wrong, so a title must confirm it."""
        if (entry := self.listed.get(item)) is None:
            return None
        first_row = next(iter(rows_of(self.outline, entry)), None)
        for place in self._leads_to(entry):
            title = opening_title(self.outline, entry, first_row, place)
            if title and self._is_free(title.start):
                inside = item.topic not in _MAIN_PARTS and self._is_under_other_entry(entry)
                return _at_title(title, entry.items, "contents", inside)
        return None

    def _leads_to(self, entry: Entry) -> list[Extent]:
        """The text at an entry's first links, then its first page."""
        layout = self.outline.layout
        links = [link.target for link in layout.links if entry.extent.holds(link.offset)]
        anchors = [layout.anchors[target] for target in links[:3] if target in layout.anchors]
        pages = [self.outline.printed(page, page) for page in self._pages_of(entry)[:1]]
        return [Extent(anchor, anchor + NEAR // 3) for anchor in anchors] + [page for page in pages if page]

    def _pages_of(self, entry: Entry) -> list[Page]:
        return [first for row in rows_of(self.outline, entry) for first, _ in row.pages]

    def _is_under_other_entry(self, entry: Entry) -> bool:
        """Whether its page falls among the sub-entries of another Item, as market risk does in a bank's MD&A."""
        own, others = self._pages_of(entry), map(self._pages_of, self.listed.values())
        return any(own and pages and pages[0] < own[0] < pages[-1] for pages in others)

    def _by_title(self, item: Item) -> Heading | None:
        """The Item's own title, standing where the order of the form puts it."""
        gap = self._gap(item)
        titles = self.outline.titles_in(gap)
        own = [
            title
            for title, below in zip(titles, [*titles[1:], None], strict=False)
            if self._may_head_item(title) and _is_whole_title(item, title.words)
            if self._is_free(title.start) and not self._is_listed(item, title, below)
        ]
        if not own:
            return self._run_on(item, gap)
        part_start = max((at for at, part in self.marks.parts if part == item.part == "II"), default=0)
        title = min(own, key=lambda title: (title.start < part_start, title.level))
        # Among headings that say "Item", a title that does not, and that the contents omit, is a subheading.
        stands_alone = item in self.listed or item.topic in _MAIN_PARTS or title.words[0].isdigit()
        inside = not stands_alone and any(h.end == gap.start and h.items[0].part == item.part for h in self.labelled)
        return _at_title(title, (item,), "title", inside)

    def _may_head_item(self, title: Title) -> bool:
        """Words that only open a paragraph must be in capitals, in a report that has no other Item headings."""
        if title.level == RUN_IN:
            return not self.labelled and self.outline.markdown[title.start : title.end].isupper()
        return title.level < RUN_IN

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
        part_one = [at for at, part in self.marks.parts if part == "I" and gap.holds(at) and self._is_free(at)]
        start = None
        if item.topic == "business":
            start = self._business_start(item, gap, part_one)
        elif item.topic == "financial_statements" and self.form.name != "20-F":
            start = self._statements_start(gap, part_one)
        return Heading(start, start, (item,), "position") if start is not None and self._is_free(start) else None

    def _business_start(self, item: Item, gap: Extent, part_one: list[int]) -> int | None:
        """At "Part I", or else at the first title, whatever its words, of the page that the contents give."""
        if part_one and gap.end < self.outline.whole.end:
            return part_one[-1] if gap.end - part_one[-1] > NEAR else None
        places = self._leads_to(self.listed[item]) if item in self.listed else []
        titles = (title for place in places for title in self.outline.titles_in(place))
        return next((title.start for title in titles if gap.holds(title.start)), None)

    def _statements_start(self, gap: Extent, part_one: list[int]) -> int | None:
        if (statements := find_statements(self.outline, gap)) is None:
            return None
        return next((at for at in part_one if 0 <= statements.extent.start - at < NEAR), statements.extent.start)

    def _gap(self, item: Item) -> Extent:
        """From the last labelled heading of an earlier Item to the labelled heading after it."""
        rank = self.form.rank(item)
        start = max((h.end for h in self.labelled if self.form.rank(h.items[0]) < rank), default=0)
        return Extent(start, min((h.start for h in self.labelled if h.start >= start), default=self.outline.whole.end))

    def _is_free(self, offset: int) -> bool:
        """Neither another Item's heading nor a line of the contents."""
        taken = any(heading.start == offset for heading in self.labelled + self.found)
        listing = bisect_right(self.contents, offset, key=lambda extent: extent.start)
        return not taken and not (listing and self.contents[listing - 1].holds(offset))


def _at_title(title: Title, items: tuple[Item, ...], method: str, inside: bool) -> Heading:
    return Heading(title.start, title.end, items, method, style=Style(title.level), inside=inside)


def _is_whole_title(item: Item, words: str) -> bool:
    """As in "Properties", "2. Properties" and "Properties (Item 2)"."""
    words = words.removeprefix(f"{item.number.lower()} ").removesuffix(f" item {item.number.lower()}")
    if not item.is_titled(words) or words[-1].isdigit():
        return False
    official = plain(item.title)
    if item.topic == "mda":
        return words.startswith(("management", official)) and len(words) < len(official) + _LONGEST_SUFFIX
    if item.topic == "controls":
        words = words.removeprefix("disclosure ")
    # Long titles have been reworded at their ends.
    opens_alike = len(words) >= 20 and official.startswith(words.replace(" the ", " ")[:35])
    return opens_alike or fuzz.ratio(official, words) >= CLOSE_ENOUGH
