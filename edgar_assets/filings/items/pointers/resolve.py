"""Follow each Item that only points elsewhere to the text that it means."""

from collections.abc import Iterator

from edgar_assets.filings.items.catalog import Form
from edgar_assets.filings.items.drafts import Location, SectionDraft, own_locations
from edgar_assets.filings.items.outline import Extent, Outline, merged
from edgar_assets.filings.items.pointers.cited_titles import cited_titles, text_under_titles
from edgar_assets.filings.items.pointers.detection import read_pointer
from edgar_assets.filings.items.pointers.exhibits import Exhibits
from edgar_assets.filings.items.pointers.financial_pages import FinancialPages
from edgar_assets.filings.items.pointers.notes import split_notes
from edgar_assets.filings.items.pointers.references import Reference
from edgar_assets.filings.items.topics import find_usual_title, is_related, text_on_topic

# A title that opens a long part and covers most of it is that part's own, not a subheading.
OPENING, LONG_PART, WIDEST_SHARE = 1000, 25_000, 0.6

_IN_PROXY_STATEMENT = ("executive_compensation", "security_ownership", "related_transactions", "accountant_fees")


def resolve_pointers(form: Form, primary: Outline, drafts: list[SectionDraft], exhibits: Exhibits) -> None:
    """Mark the pointers among the drafts and give them their targets."""
    financial = FinancialPages(primary, drafts, exhibits)
    items = [draft for draft in drafts if draft.items and not draft.has_topic("exhibits", "summary")]
    # The others may point into these two, wherever they turn out to be. Item 18 of a 20-F goes before Item 17.
    items.reverse()
    items.sort(key=lambda draft: (not draft.has_topic("financial_statements"), not draft.has_topic("mda")))
    for draft in items:
        is_main = draft.has_topic("financial_statements", "mda")
        draft.is_pointer, cited = read_pointer(primary.markdown, draft.text_extent, to_the_end=is_main)
        if not draft.is_pointer and not is_main:
            continue
        references = [clause for reference in cited for clause in reference.within_filing(form.name == "10-Q")]
        if draft.has_topic("financial_statements"):
            financial.resolve_statements(draft, references)
        elif draft.has_topic("mda"):
            financial.resolve_mda(draft, references)
        else:
            searches = [_TargetSearch(form, financial, draft, reference) for reference in references]
            locations = [location for search in searches for location in search.find()]
            draft.add_targets(primary, locations or [location for search in searches for location in search.fallback()])


class _TargetSearch:
    """Finds the text that one sentence of a pointer refers to."""

    def __init__(self, form: Form, financial: FinancialPages, draft: SectionDraft, reference: Reference) -> None:
        self.financial = financial
        self.reference = reference
        self.item = draft.items[0]
        self.others = [other for other in financial.drafts if other.items and other is not draft]
        numbers = reference.items()
        self.named_items = [
            other
            for other in self.others
            if any(item.number in numbers and (item.part == "I" or form.name != "10-Q") for item in other.items)
        ]

    def find(self) -> list[Location]:
        locations = next(filter(None, self._candidates()), [])
        return [self._within_pages(location) for location in locations]

    def fallback(self) -> list[Location]:
        """For market risk, the part of the MD&A with a usual title for it, whatever the pointer calls it."""
        if self.item.topic != "market_risk" or self.reference.exhibits():
            return []
        return next(filter(None, map(self._under_usual_title, self.financial.mda)), [])

    def _candidates(self) -> Iterator[list[Location]]:
        """Possible targets, the most reliable first: by note and title, by exhibit, by page, by the Item's topic."""
        financial, reference = self.financial, self.reference
        notes = [location for number in reference.notes() for location in self._note(number)]
        scopes = self._named_scopes() + (financial.statements if reference.in_statements and not notes else [])
        yield notes + [location for scope in scopes for location in self._under_cited_titles(scope)]
        if self.item.topic in _IN_PROXY_STATEMENT:  # its titles are the proxy statement's, whatever else has them
            return
        if reference.quoted() or not scopes:
            yield from map(self._under_cited_titles, self._default_scopes())
        yield self._own_exhibit()
        report = financial.mda + financial.statements
        if reference.pages():
            yield from map(self._under_usual_title_on_pages, scopes + report)
        yield from map(self._under_usual_title, scopes or (report if reference.in_annual_report else ()))
        yield financial.unconfirmed_pages([reference])
        yield [page for scope in scopes for page in financial.pages([reference], scope)]

    def _within_pages(self, location: Location) -> Location:
        """Cut the text at the end of the cited pages. A single cited page may say only where it starts."""
        cited = self.reference.pages()
        if len({page for pages in cited for page in pages}) < 2 or self.reference.in_statements:
            return location
        outline, (start, end) = location
        pages = merged(extent for first, last in cited if (extent := outline.printed_pages(first, last)))
        last_page = next((extent.end for extent in pages if extent.contains(start)), end)
        return Location(outline, Extent(start, min(end, last_page)))

    def _default_scopes(self) -> list[Location]:
        """Where a title may be when the sentence does not say."""
        financial = self.financial
        if self.item.topic == "directors_and_officers":
            return own_locations(financial.primary, [other for other in self.others if other.items[0].part == "I"])
        report = financial.mda + financial.statements + financial.regions([self.reference])
        return report if self.reference.in_annual_report else report + own_locations(financial.primary, self.others)

    def _own_exhibit(self) -> list[Location]:
        """A piece of the annual report that is filed as an exhibit of its own."""
        pieces = self.financial.exhibits.cited([self.reference])
        main_parts = {location.outline for location in self.financial.mda + self.financial.statements}
        is_own = len(pieces) == 1 and pieces[0].outline not in main_parts and pieces[0].extent.size < LONG_PART
        return pieces if is_own else []

    def _named_scopes(self) -> list[Location]:
        in_mda = self.reference.in_mda or any(other.has_topic("mda") for other in self.named_items)
        locations = list(self.financial.mda) if in_mda else []
        for other in self.named_items:
            if other.has_topic("financial_statements", "exhibits"):
                locations += [] if self.reference.in_statements else self.financial.statements
            elif not other.has_topic("mda"):
                locations += own_locations(self.financial.primary, [other]) + other.targets
        return locations

    def _note(self, number: str) -> list[Location]:
        for outline, statements in sorted(self.financial.statements, key=lambda location: -location.extent.size):
            notes = [note for note in split_notes(outline, statements, number) if note.name == number]
            if not notes:
                continue
            _, words, extent = max(notes, key=lambda note: note.extent.size)
            inside = Location(outline, Extent(extent.start + 1, extent.end))
            titles = cited_titles(self.item, self.reference, inside, words)
            if any(is_related(self.item, title.words) for title in titles):
                return text_under_titles(self.item, titles, inside)
            if number not in ("1", "a"):
                return [Location(outline, extent)]
            # The accounting policies: only a small piece of them is on any one topic.
            piece = self._under_usual_title(inside)
            return piece or ([Location(outline, extent)] if is_related(self.item, words) else [])
        return []

    def _under_cited_titles(self, scope: Location) -> list[Location]:
        locations = text_under_titles(self.item, cited_titles(self.item, self.reference, scope), scope)
        widest = max(WIDEST_SHARE * scope.extent.size, LONG_PART)
        return [p for p in locations if p.extent.size < widest or p.extent.start - scope.extent.start > OPENING]

    def _under_usual_title_on_pages(self, scope: Location) -> list[Location]:
        pages = [page.extent for page in self.financial.pages([self.reference], scope)]
        return self._under_usual_title(scope, pages) if pages else []

    def _under_usual_title(self, scope: Location, pages: list[Extent] | None = None) -> list[Location]:
        """The text under the title that reports usually give the Item's topic."""
        outline, extent = scope
        titles = [t for t in outline.titles_in(extent) if pages is None or any(p.contains(t.start) for p in pages)]
        title = find_usual_title(self.item, titles)
        return [Location(outline, text_on_topic(self.item, outline, title, extent))] if title else []
