"""Find the Items whose heading lacks the word "Item": through the contents page, by title, or by position."""

import re
from bisect import bisect_right
from datetime import date

from rapidfuzz import fuzz

from edgar_assets.filings.items.annual_report import find_notes, find_statements
from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.outline import Extent, Outline, PageNumber, merged
from edgar_assets.filings.items.segmentation.contents import ContentsEntry, find_opening_title, rows_of
from edgar_assets.filings.items.segmentation.headings import Heading, Landmarks, Style
from edgar_assets.filings.items.titles import RUN_IN, Title, normalize_title

FEWEST_TITLES = 3  # that show a report with no Item headings to be arranged by Item
NEAR = 1500
MIN_SIMILARITY = 85  # of 100

_OFTEN_LEFT_OUT = ("summary", "reserved", "other_information", "foreign_inspections")
_MAIN_TOPICS = ("business", "mda", "financial_statements")
_LONGEST_SUFFIX = 25  # of a title: "(MD&A)", "(Unaudited)"
_NOTE = re.compile(r"note \d+ ")


class UnlabelledItemFinder:
    """Finds the Items that have no heading with the word "Item"."""

    def __init__(
        self, outline: Outline, form: Form, landmarks: Landmarks, headings: list[Heading], entries: list[ContentsEntry]
    ):
        self.outline = outline
        self.form = form
        self.landmarks = landmarks
        self.labelled = [heading for heading in headings if heading.items]
        self.found_ranks = {form.rank(item) for heading in headings for item in heading.items}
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
                if self.form.rank(item) not in self.found_ranks and (heading := search(item)):
                    self.found.append(heading)
                    self.found_ranks.update(map(self.form.rank, heading.items))
        self._mark_nested_in_notes()
        return self.found if self.labelled else self._headings_by_title_only()

    def _mark_nested_in_notes(self) -> None:
        """Mark legal proceedings that are inside one of the notes as nested, so that they do not end the statements."""
        start = next((h.start for h in self.labelled + self.found if h.has_topic("financial_statements")), None)
        if start is None or not self.found:
            return
        end = min((h.start for h in self.labelled if h.start > start), default=self.outline.whole.end)
        if notes := find_notes(self.outline, Extent(start, end)):
            last = max((title.start for title in self.outline.titles_in(notes) if _NOTE.match(title.words)), default=0)
            for heading in self.found:
                heading.is_nested |= notes.start < heading.start <= last and heading.has_topic("legal_proceedings")

    def _headings_by_title_only(self) -> list[Heading]:
        """The headings of a report in which none says "Item"; none if too few show that it follows the form."""
        # A title that ranks below those of the main parts is a subheading in one, unless a Part has started since.
        lowest = max((h.style.level for h in self.found if h.has_topic(*_MAIN_TOPICS)), default=0) or RUN_IN
        parent = None
        for heading in sorted(self.found, key=lambda heading: heading.start):
            may_be_inside = heading.method == "title" and heading.items[0] not in self.listed
            if may_be_inside and heading.style.level > lowest and not heading.has_topic("controls"):
                part_starts = (at for at, _ in self.landmarks.parts)
                heading.is_nested |= parent is None or not any(parent < at < heading.start for at in part_starts)
            parent = heading.start if heading.has_topic(*_MAIN_TOPICS) else parent
        found = [heading for heading in self.found if not (heading.is_nested and heading.has_topic(*_OFTEN_LEFT_OUT))]
        return found if sum(not heading.is_nested for heading in found) >= FEWEST_TITLES else []

    def _by_contents(self, item: Item) -> Heading | None:
        """The title that an entry's link or page leads to. Either can be wrong, so a title must confirm it."""
        if (entry := self.listed.get(item)) is None:
            return None
        first_row = next(iter(rows_of(self.outline, entry)), None)
        for location in self._entry_targets(entry):
            title = find_opening_title(self.outline, entry, first_row, location)
            if title and self._is_unused(title.start):
                is_nested = item.topic not in _MAIN_TOPICS and self._is_under_other_entry(entry)
                return _heading_at(title, entry.items, "contents", is_nested)
        return None

    def _entry_targets(self, entry: ContentsEntry) -> list[Extent]:
        """The text at an entry's first links, then its first page."""
        layout = self.outline.layout
        links = [link.target for link in layout.links if entry.extent.contains(link.offset)]
        anchors = [layout.anchors[target] for target in links[:3] if target in layout.anchors]
        pages = [self.outline.printed_pages(page, page) for page in self._pages_of(entry)[:1]]
        return [Extent(anchor, anchor + NEAR // 3) for anchor in anchors] + [page for page in pages if page]

    def _pages_of(self, entry: ContentsEntry) -> list[PageNumber]:
        return [first for row in rows_of(self.outline, entry) for first, _ in row.pages]

    def _is_under_other_entry(self, entry: ContentsEntry) -> bool:
        """Whether its page falls among the sub-entries of another Item, as market risk does in a bank's MD&A."""
        own, others = self._pages_of(entry), map(self._pages_of, self.listed.values())
        return any(own and pages and pages[0] < own[0] < pages[-1] for pages in others)

    def _by_title(self, item: Item) -> Heading | None:
        """The Item's own title, standing where the order of the form puts it."""
        gap = self._search_range(item)
        titles = self.outline.titles_in(gap)
        own = [
            title
            for title, below in zip(titles, [*titles[1:], None], strict=False)
            if self._may_head_item(title) and _is_whole_title(item, title.words)
            if self._is_unused(title.start) and not self._is_contents_line(item, title, below)
        ]
        if not own:
            return self._heading_at_paragraph_end(item, gap)
        part_start = max((at for at, part in self.landmarks.parts if part == item.part == "II"), default=0)
        title = min(own, key=lambda title: (title.start < part_start, title.level))
        # Among headings that say "Item", a title that does not, and that the contents omit, is a subheading.
        stands_alone = item in self.listed or item.topic in _MAIN_TOPICS or title.words[0].isdigit()
        is_nested = not stands_alone and any(h.end == gap.start and h.items[0].part == item.part for h in self.labelled)
        return _heading_at(title, (item,), "title", is_nested)

    def _may_head_item(self, title: Title) -> bool:
        """Words that only open a paragraph must be in capitals, in a report that has no other Item headings."""
        if title.level == RUN_IN:
            return not self.labelled and self.outline.markdown[title.start : title.end].isupper()
        return title.level < RUN_IN

    def _is_contents_line(self, item: Item, title: Title, below: Title | None) -> bool:
        """Whether a later Item's title comes straight after this one, as in a table of contents with no numbers."""
        if below is None or below.start - title.end > len("\n\n"):
            return False
        later = (other for other in self.form.items if self.form.rank(other) > self.form.rank(item))
        return any(_is_whole_title(other, below.words) for other in later)

    def _heading_at_paragraph_end(self, item: Item, gap: Extent) -> Heading | None:
        """A heading that the filer's markup left on the end of the paragraph before it."""
        pattern = re.compile(
            rf"(?:(?<=\.) ITEM|(?:(?<=None\.)|(?<=pplicable\.)) Item) {item.number}\.? ([^.\n]{{5,120}})"
        )
        found = pattern.search(self.outline.markdown, *gap) if self.labelled and gap.start else None
        is_titled = found and item.matches_title(normalize_title(found[1]))
        return Heading(found.start() + 1, found.end(), (item,)) if found and is_titled else None

    def _by_position(self, item: Item) -> Heading | None:
        """Many reports go straight into the business or the statements, under "Part I" or with no heading at all."""
        gap = self._search_range(item)
        part_one = [at for at, part in self.landmarks.parts if part == "I" and gap.contains(at) and self._is_unused(at)]
        start = None
        if item.topic == "business":
            start = self._business_start(item, gap, part_one)
        elif item.topic == "financial_statements" and self.form.name != "20-F":
            start = self._statements_start(gap, part_one)
        return Heading(start, start, (item,), "position") if start is not None and self._is_unused(start) else None

    def _business_start(self, item: Item, gap: Extent, part_one: list[int]) -> int | None:
        """At "Part I", or else at the first title, whatever its words, of the page that the contents give."""
        if part_one and gap.end < self.outline.whole.end:
            return part_one[-1] if gap.end - part_one[-1] > NEAR else None
        locations = self._entry_targets(self.listed[item]) if item in self.listed else []
        titles = (title for location in locations for title in self.outline.titles_in(location))
        return next((title.start for title in titles if gap.contains(title.start)), None)

    def _statements_start(self, gap: Extent, part_one: list[int]) -> int | None:
        if (statements := find_statements(self.outline, gap)) is None:
            return None
        return next((at for at in part_one if 0 <= statements.extent.start - at < NEAR), statements.extent.start)

    def _search_range(self, item: Item) -> Extent:
        """From the last labelled heading of an earlier Item to the labelled heading after it."""
        rank = self.form.rank(item)
        start = max((h.end for h in self.labelled if self.form.rank(h.items[0]) < rank), default=0)
        return Extent(start, min((h.start for h in self.labelled if h.start >= start), default=self.outline.whole.end))

    def _is_unused(self, offset: int) -> bool:
        """Whether the offset is neither another Item's heading nor in the table of contents."""
        taken = any(heading.start == offset for heading in self.labelled + self.found)
        listing = bisect_right(self.contents, offset, key=lambda extent: extent.start)
        return not taken and not (listing and self.contents[listing - 1].contains(offset))


def _heading_at(title: Title, items: tuple[Item, ...], method: str, is_nested: bool) -> Heading:
    return Heading(title.start, title.end, items, method, style=Style(title.level), is_nested=is_nested)


def _is_whole_title(item: Item, words: str) -> bool:
    """Whether the words are the Item's full title, as in "Properties", "2. Properties" or "Properties (Item 2)"."""
    words = words.removeprefix(f"{item.number.lower()} ").removesuffix(f" item {item.number.lower()}")
    if not item.matches_title(words) or words[-1].isdigit():
        return False
    official = normalize_title(item.title)
    if item.topic == "mda":
        return words.startswith(("management", official)) and len(words) < len(official) + _LONGEST_SUFFIX
    if item.topic == "controls":
        words = words.removeprefix("disclosure ")
    # Long titles have been reworded at their ends.
    opens_alike = len(words) >= 20 and official.startswith(words.replace(" the ", " ")[:35])
    return opens_alike or fuzz.ratio(official, words) >= MIN_SIMILARITY
