"""Follow each Item that only points elsewhere to the text that it means."""

from collections.abc import Iterator

from edgar_assets.filings.items.drafts import Place, SectionDraft, homes
from edgar_assets.filings.items.extents import Extent, merged
from edgar_assets.filings.items.forms import Form
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.pointing.exhibits import Exhibits
from edgar_assets.filings.items.pointing.main_parts import MainParts
from edgar_assets.filings.items.pointing.naming import named_titles, under_titles
from edgar_assets.filings.items.pointing.notes import number_notes
from edgar_assets.filings.items.pointing.references import Reference
from edgar_assets.filings.items.pointing.sentences import read_pointer
from edgar_assets.filings.items.topics import is_related, told_under, usual_title

# A title that opens a long part and covers most of it is that part's own, not a subheading.
OPENING, LONG_PART, WIDEST_SHARE = 1000, 25_000, 0.6

_IN_PROXY_STATEMENT = ("executive_compensation", "security_ownership", "related_transactions", "accountant_fees")


def resolve_pointers(form: Form, primary: Outline, drafts: list[SectionDraft], exhibits: Exhibits) -> None:
    """Mark the pointers among the drafts and give them their targets."""
    parts = MainParts(primary, drafts, exhibits)
    items = [draft for draft in drafts if draft.items and not draft.has_topic("exhibits", "summary")]
    # The others may point into these two, wherever they turn out to be. Item 18 of a 20-F goes before Item 17.
    items.reverse()
    items.sort(key=lambda draft: (not draft.has_topic("financial_statements"), not draft.has_topic("mda")))
    for draft in items:
        is_main = draft.has_topic("financial_statements", "mda")
        draft.is_pointer, pointing = read_pointer(primary.markdown, draft.text_extent, to_the_end=is_main)
        if not draft.is_pointer and not is_main:
            continue
        references = [clause for reference in pointing for clause in reference.within_filing(form.name == "10-Q")]
        if draft.has_topic("financial_statements"):
            parts.settle_statements(draft, references)
        elif draft.has_topic("mda"):
            parts.settle_mda(draft, references)
        else:
            trails = [_Trail(form, parts, draft, reference) for reference in references]
            places = [place for trail in trails for place in trail.follow()]
            draft.point_to(primary, places or [place for trail in trails for place in trail.last_resort()])


class _Trail:
    """The search for the text that one sentence of a pointer means."""

    def __init__(self, form: Form, parts: MainParts, draft: SectionDraft, reference: Reference) -> None:
        self.parts = parts
        self.reference = reference
        self.item = draft.items[0]
        self.others = [other for other in parts.drafts if other.items and other is not draft]
        numbers = reference.items()
        self.named_items = [
            other
            for other in self.others
            if any(item.number in numbers and (item.part == "I" or form.name != "10-Q") for item in other.items)
        ]

    def follow(self) -> list[Place]:
        places = next(filter(None, self._readings()), [])
        return [self._within_pages(place) for place in places]

    def last_resort(self) -> list[Place]:
        """Market risk is told in the MD&A, whatever a pointer calls it there."""
        if self.item.topic != "market_risk" or self.reference.exhibits():
            return []
        return next(filter(None, map(self._usual_in, self.parts.mda)), [])

    def _readings(self) -> Iterator[list[Place]]:
        """From the surest to the least sure: by note and title, by exhibit, by page, by the Item's topic."""
        parts, reference = self.parts, self.reference
        notes = [place for number in reference.notes() for place in self._note(number)]
        scopes = self._named_scopes() + (parts.statements if reference.in_statements and not notes else [])
        yield notes + [place for scope in scopes for place in self._under_named(scope)]
        if self.item.topic in _IN_PROXY_STATEMENT:  # its titles are the proxy statement's, whatever else has them
            return
        if reference.quoted() or not scopes:
            yield from map(self._under_named, self._elsewhere())
        yield self._own_exhibit()
        if reference.pages():
            yield from map(self._usual_on_pages, scopes + parts.mda + parts.statements)
        yield from map(self._usual_in, scopes or (parts.mda + parts.statements if reference.in_annual_report else ()))
        yield parts.pages_alone([reference])
        yield [page for scope in scopes for page in parts.pages([reference], scope)]

    def _within_pages(self, place: Place) -> Place:
        """Text that starts on the pages named ends with them. One page alone may say only where it starts."""
        cited = self.reference.pages()
        if len({page for pages in cited for page in pages}) < 2 or self.reference.in_statements:
            return place
        outline, (start, end) = place
        pages = merged(extent for first, last in cited if (extent := outline.printed(first, last)))
        last_page = next((extent.end for extent in pages if extent.holds(start)), end)
        return Place(outline, Extent(start, min(end, last_page)))

    def _elsewhere(self) -> list[Place]:
        """Where a title may be when the sentence does not say."""
        parts = self.parts
        if self.item.topic == "directors_and_officers":
            return homes(parts.primary, [other for other in self.others if other.items[0].part == "I"])
        report = parts.mda + parts.statements + parts.regions([self.reference])
        return report if self.reference.in_annual_report else report + homes(parts.primary, self.others)

    def _own_exhibit(self) -> list[Place]:
        """A piece of the annual report that is filed as an exhibit of its own."""
        pieces = [place for exhibit in self.reference.exhibits() for place in self.parts.exhibits.numbered(*exhibit)]
        main_parts = {place.outline for place in self.parts.mda + self.parts.statements}
        is_own = len(pieces) == 1 and pieces[0].outline not in main_parts and pieces[0].extent.size < LONG_PART
        return pieces if is_own else []

    def _named_scopes(self) -> list[Place]:
        in_mda = self.reference.in_mda or any(other.has_topic("mda") for other in self.named_items)
        places = list(self.parts.mda) if in_mda else []
        for other in self.named_items:
            if other.has_topic("financial_statements", "exhibits"):
                places += [] if self.reference.in_statements else self.parts.statements
            elif not other.has_topic("mda"):
                places += homes(self.parts.primary, [other]) + other.targets
        return places

    def _note(self, number: str) -> list[Place]:
        for outline, statements in sorted(self.parts.statements, key=lambda place: -place.extent.size):
            notes = [note for note in number_notes(outline, statements, number) if note.name == number]
            if not notes:
                continue
            _, words, extent = max(notes, key=lambda note: note.extent.size)
            inside = Place(outline, Extent(extent.start + 1, extent.end))
            titles = named_titles(self.item, self.reference, inside, words)
            if any(is_related(self.item, title.words) for title in titles):
                return under_titles(self.item, titles, inside)
            if number not in ("1", "a"):
                return [Place(outline, extent)]
            # The accounting policies: only a small piece of them is on any one topic.
            piece = self._usual_in(inside)
            return piece or ([Place(outline, extent)] if is_related(self.item, words) else [])
        return []

    def _under_named(self, scope: Place) -> list[Place]:
        places = under_titles(self.item, named_titles(self.item, self.reference, scope), scope)
        widest = max(WIDEST_SHARE * scope.extent.size, LONG_PART)
        return [p for p in places if p.extent.size < widest or p.extent.start - scope.extent.start > OPENING]

    def _usual_on_pages(self, scope: Place) -> list[Place]:
        pages = [page.extent for page in self.parts.pages([self.reference], scope)]
        return self._usual_in(scope, pages) if pages else []

    def _usual_in(self, scope: Place, pages: list[Extent] | None = None) -> list[Place]:
        """The text under the title that reports usually give the Item's topic."""
        outline, extent = scope
        titles = [t for t in outline.titles_in(extent) if pages is None or any(page.holds(t.start) for page in pages)]
        title = usual_title(self.item, titles)
        return [Place(outline, told_under(self.item, outline, title, extent))] if title else []
