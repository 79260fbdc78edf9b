"""Follow each Item that only points elsewhere to the text that it means."""

import re

from edgar_assets.filings.items.annual_report import find_mda, find_notes_start, find_statements
from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.drafts import Draft, Place
from edgar_assets.filings.items.exhibits import Exhibits
from edgar_assets.filings.items.naming import named_titles, under_titles
from edgar_assets.filings.items.notes import find_notes
from edgar_assets.filings.items.outline import Extent, Outline, Title, merged
from edgar_assets.filings.items.references import Reference, read_pointer
from edgar_assets.filings.items.topics import is_related, told_under, usual_title

LONGEST_WITHOUT_STATEMENTS = 25_000  # an Item 8 longer than this holds them itself
SHORTEST_PART = 3000  # that can be an MD&A or the statements
PAGE = 4000  # characters, roughly
WIDEST_SHARE = 0.6  # of a long part; a title over more than this is the part's own

_DECLINES = re.compile(r"(?i)not applicable|omitted|\bnone\b|n/a")


def resolve_pointers(form: Form, primary: Outline, drafts: list[Draft], exhibits: Exhibits) -> None:
    """Mark the pointers among the drafts and give them their targets."""
    resolver = _Resolver(form, primary, drafts, exhibits)
    items = [draft for draft in drafts if draft.items and not draft.has_topic("exhibits", "summary")]
    # The others may point into these two, wherever they turn out to be. Item 18 of a 20-F goes before Item 17.
    items.reverse()
    items.sort(key=lambda draft: (not draft.has_topic("financial_statements"), not draft.has_topic("mda")))
    for draft in items:
        resolver.resolve(draft)


class _Resolver:
    def __init__(self, form: Form, primary: Outline, drafts: list[Draft], exhibits: Exhibits) -> None:
        self.quarterly = form.name == "10-Q"
        self.primary = primary
        self.drafts = drafts
        self.exhibits = exhibits
        self.back_matter = [
            draft
            for draft in drafts
            if draft.kind in ("signatures", "other") or draft.has_topic("exhibits", "summary") or draft is drafts[-1]
        ]
        self.back_pages = [place for place in self._places(self.back_matter) if place.extent.size > SHORTEST_PART]
        self.mda: list[Place] = []
        self.statements: list[Place] = []

    def resolve(self, draft: Draft) -> None:
        references: list[Reference] = []
        own = Extent(draft.body, draft.extents[0].end) if draft.body else Extent(0, 0)
        if own.size:
            draft.is_pointer, pointing = read_pointer(self.primary.markdown[own.start : own.end])
            references = [part for reference in pointing for part in reference.within_filing(self.quarterly)]

        if draft.has_topic("financial_statements"):
            places = self._find_statements(draft, own, references) if own.size else []
            self.statements += places or self._places([draft]) + draft.targets
        elif draft.has_topic("mda"):
            places = self._find_mda(draft, references) if references else []
            self.mda += places or self._places([draft]) + draft.targets
        else:
            if draft.is_pointer:
                self._point(draft, [place for reference in references for place in self._follow(draft, reference)])
            return
        self._point(draft, [place for place in places if not self._adopt(draft, place)])
        draft.is_pointer = draft.is_pointer or bool(places)

    def _places(self, drafts: list[Draft]) -> list[Place]:
        return [Place(self.primary, extent) for draft in drafts for extent in draft.extents]

    def _point(self, draft: Draft, places: list[Place]) -> None:
        for outline in dict.fromkeys(place.outline for place in places):
            own = draft.extents if outline is self.primary else []
            extents = merged(place.extent for place in places if place.outline is outline)
            draft.targets += [Place(outline, piece) for extent in extents for piece in extent.without(own)]

    def _adopt(self, draft: Draft, place: Place) -> bool:
        """Make Item 7 or 8 the home of financial pages that are only bound in after some other Item."""
        if place.outline is not self.primary:
            return False
        start, end = place.extent
        for holder in self.drafts:
            keeps = holder is draft or holder.has_topic("mda", "financial_statements", "business")
            if not keeps and any(extent.start < start and end <= extent.end for extent in holder.extents):
                holder.extents = [piece for extent in holder.extents for piece in extent.without([place.extent])]
                draft.extents.append(place.extent)
                return True
        return False

    def _regions(self, references: list[Reference]) -> list[Place]:
        """Where an annual report's pages may be, the likeliest first."""
        named = [place for r in references for exhibit in r.exhibits() for place in self.exhibits.numbered(*exhibit)]
        reports = list(dict.fromkeys(named + self.exhibits.numbered("13")))
        if not any(reference.in_annual_report for reference in references):
            return named + self.back_pages + reports
        # Some filers give the annual report another number.
        others = (place for number in ("99", "19", "20") for place in self.exhibits.numbered(number))
        return reports + self.back_pages + [p for p in others if p.extent.size > LONGEST_WITHOUT_STATEMENTS]

    def _find_statements(self, draft: Draft, own: Extent, references: list[Reference]) -> list[Place]:
        """An Item 8 that does not hold the statements points to them, in whatever words and at whatever length."""
        if own.size > LONGEST_WITHOUT_STATEMENTS or find_notes_start(self.primary, own) is not None:
            return []
        if not references and _DECLINES.search(self.primary.markdown, own.start, min(own.end, own.start + 80)):
            return []
        if any(place.extent.size > SHORTEST_PART for place in self.statements):
            return []
        items = self._places([other for other in self.drafts if other.items and other is not draft])
        for outline, region in self._regions(references) + [p for p in items[::-1] if p.extent.size > SHORTEST_PART]:
            if found := find_statements(outline, region):
                extents = _by_pages(references, Place(outline, region), found.extent, found.notes)
                extents = extents or [extent for extent in (found.detached, found.extent) if extent]
                return [Place(outline, extent) for extent in extents]
        return self._pages_alone(references) if draft.is_pointer else []

    def _find_mda(self, draft: Draft, references: list[Reference]) -> list[Place]:
        own_size = sum(extent.size for extent in draft.extents)
        for place in self._regions(references) + [p for p in self.statements if p.outline is self.primary]:
            outline, region = place
            named = [title for r in references if r.quoted() for title in named_titles(r, place)]
            mda = find_mda(outline, region, named)
            if mda and (draft.is_pointer or mda.size > 3 * own_size):
                return [Place(outline, extent) for extent in _by_pages(references, place, mda, mda.start) or [mda]]
        return self._pages_alone(references) if draft.is_pointer else []

    def _pages_alone(self, references: list[Reference]) -> list[Place]:
        """The pages that are named, when no title confirms them. A report that was not filed here has none."""
        regions = self._regions(references)
        if any(reference.in_annual_report for reference in references):
            regions = [place for place in regions if place.outline is not self.primary]
        return next((pages for place in regions if (pages := _pages(references, place))), [])

    def _follow(self, draft: Draft, reference: Reference) -> list[Place]:
        """The text that one sentence means: by note, else by title, else by page, else by the Item's topic."""
        item = draft.items[0]
        notes = [place for number in reference.notes() for place in self._note(item, reference, number)]
        scopes = self._named_items(draft, reference) + (
            self.statements if reference.in_statements and not notes else []
        )
        named = [place for scope in scopes for place in _under_named(item, reference, scope)]
        if notes or named:
            return notes + named
        elsewhere = [*self.mda, *self.statements, *self._regions([reference])]
        if not reference.in_annual_report:
            elsewhere += self._places([other for other in self.drafts if other.items and other is not draft])
        for scope in elsewhere if reference.quoted() or not scopes else ():
            if named := _under_named(item, reference, scope):
                return named
        for scope in scopes + self.mda + self.statements if reference.pages() else ():
            pages = [page.extent for page in _pages([reference], scope)]
            titles = [
                title for title in scope.outline.titles_in(scope.extent) if any(p.holds(title.start) for p in pages)
            ]
            if pages and (told := _under_usual(item, scope, titles)):
                return told
        if reference.in_annual_report and not scopes:
            scopes = self.mda + self.statements
        for scope in scopes:
            if told := _under_usual(item, scope, scope.outline.titles_in(scope.extent)):
                return told
        return self._pages_alone([reference]) or [page for scope in scopes for page in _pages([reference], scope)]

    def _named_items(self, draft: Draft, reference: Reference) -> list[Place]:
        numbers = reference.items()
        named = [
            other
            for other in self.drafts
            if other is not draft
            and any(i.number in numbers and (i.part == "I" or not self.quarterly) for i in other.items)
        ]
        places = list(self.mda) if reference.in_mda or any(other.has_topic("mda") for other in named) else []
        for other in named:
            if other.has_topic("financial_statements", "exhibits"):
                places += [] if reference.in_statements else self.statements
            elif not other.has_topic("mda"):
                places += self._places([other]) + other.targets
        return places

    def _note(self, item: Item, reference: Reference, number: str) -> list[Place]:
        sentence = reference.naming_words().lower()
        for outline, statements in sorted(self.statements, key=lambda place: -place.extent.size):
            notes = find_notes(outline, statements, number)
            note = max((note for note in notes if note.name == number), key=lambda n: n.extent.size, default=None)
            if note is None or note.words not in sentence:  # a number left over from last year: the title is right
                note = next((n for n in notes if n.words and f" {number} {n.words} " in sentence), note)
            if note is None:
                continue
            whole, inside = Place(outline, note.extent), Place(outline, Extent(note.extent.start + 1, note.extent.end))
            titles = named_titles(reference, inside, note.words)
            if any(is_related(item, title) for title in titles):
                return under_titles(item, titles, inside)
            if number in ("1", "a"):  # the accounting policies: only a small piece is on any one topic
                return _under_usual(item, inside, outline.titles_in(inside.extent)) or (
                    [] if reference.in_mda else [whole]
                )
            return [whole]
        return []


def _under_named(item: Item, reference: Reference, scope: Place) -> list[Place]:
    places = under_titles(item, named_titles(reference, scope), scope)
    widest = max(WIDEST_SHARE * scope.extent.size, LONGEST_WITHOUT_STATEMENTS)
    return [
        place for place in places if place.extent.size < widest or place.extent.start - scope.extent.start > PAGE / 4
    ]


def _under_usual(item: Item, scope: Place, titles: list[Title]) -> list[Place]:
    title = usual_title(item, titles)
    return [Place(scope.outline, told_under(item, scope.outline, title, scope.extent))] if title else []


def _pages(references: list[Reference], scope: Place) -> list[Place]:
    outline, region = scope
    found = (outline.printed(first, last, region.start) for r in references for first, last in r.pages())
    return [Place(outline, extent) for extent in merged(Extent(p.start, min(p.end, region.end)) for p in found if p)]


def _by_pages(references: list[Reference], scope: Place, part: Extent, landmark: int) -> list[Extent]:
    """The pages that are named, if they agree with a part found by its titles; less what shares their edges."""
    pages = [place.extent for place in _pages(references, scope)]
    if not any(extent.holds(landmark) for extent in pages) or sum(extent.size for extent in pages) < part.size / 2:
        return []
    return [
        Extent(
            part.start if 0 < part.start - start < PAGE and part.start < end else start,
            part.end if 0 < end - part.end < PAGE and part.end > start else end,
        )
        for start, end in pages
    ]
