"""Follow each Item that only points elsewhere to the text that it means."""

import re
from collections.abc import Iterator, Mapping

from rapidfuzz import fuzz

from edgar_assets.filings.items.annual_report import find_mda, find_note, find_notes_start, find_statements
from edgar_assets.filings.items.catalog import Form
from edgar_assets.filings.items.drafts import Draft, Place
from edgar_assets.filings.items.outline import Extent, Outline, Title, merged
from edgar_assets.filings.items.references import Reference, read_pointer

LONGEST_WITHOUT_STATEMENTS = 25_000  # an Item 8 this long holds them itself
SHORTEST_BACK_PAGES = 3000

# The titles under which a topic is usually told, best first, for a pointer that names none that can be found.
_USUAL_TITLES = {
    "market_risk": (r"(?:quantitative|qualitative) and", r".*\bmarket risk", r".*\brisk management", r".*interest rate (?:risk|sensitivity)"),
    "legal_proceedings": (r".*\blegal (?:proceedings|matters)", r"(?:\w+ ){0,3}litigation", r"(?:\w+ ){0,4}contingen"),
    "properties": (r"(?:\w+ ){0,2}properties$", r"(?:\w+ ){0,2}facilities$"),
    "risk_factors": (r"(?:\w+ ){0,2}risk factors", r".*factors that (?:may|could) affect"),
    "selected_financial_data": (r".*selected (?:\w+ )?financial data",),
    "controls": (r"(?:disclosure )?controls and procedures",),
    "cybersecurity": (r"cyber ?security",),
}  # fmt: skip


def resolve_pointers(form: Form, primary: Outline, drafts: list[Draft], exhibits: Mapping[str, list[Outline]]) -> None:
    """Mark the pointers among the drafts and give them their targets. `exhibits` are keyed by type."""
    if form.name == "8-K":
        return _link_releases(primary, drafts, exhibits)
    resolver = _Resolver(form, primary, drafts, exhibits)
    items = [draft for draft in drafts if draft.items and draft.body and not draft.has_topic("exhibits")]
    # The others may point into these two, wherever they turn out to be. Item 18 of a 20-F goes before Item 17.
    items.reverse()
    items.sort(key=lambda draft: (not draft.has_topic("financial_statements"), not draft.has_topic("mda")))
    for draft in items:
        resolver.resolve(draft)
    return None


def _link_releases(primary: Outline, drafts: list[Draft], exhibits: Mapping[str, list[Outline]]) -> None:
    """The substance of an earnings 8-K, and of one that only says "see the press release", is in an EX-99."""
    for draft in drafts:
        if not draft.items or draft.has_topic("exhibits"):
            continue
        is_pointer, references = read_pointer(primary.markdown[draft.body : draft.extents[0].end])
        if is_pointer or draft.has_topic("earnings"):
            named = [kind for r in references for kind in r.exhibits() if kind.startswith("EX-99")]
            releases = [outline for kind in named for outline in _exhibits_of(exhibits, kind)]
            if not releases and draft.has_topic("earnings"):
                releases = _exhibits_of(exhibits, "EX-99")[:1]
            draft.targets = [Place(outline, outline.whole) for outline in dict.fromkeys(releases)]
            draft.is_pointer = bool(draft.targets)


def _exhibits_of(exhibits: Mapping[str, list[Outline]], kind: str) -> list[Outline]:
    """The exhibits of a type or, as filers often number them differently in the text, of its whole family."""
    family = re.compile(re.escape(kind.partition(".")[0]) + r"(?!\d)")
    return exhibits.get(kind) or [
        outline for other, found in exhibits.items() if family.match(other) for outline in found
    ]


class _Resolver:
    def __init__(self, form: Form, primary: Outline, drafts: list[Draft], exhibits: Mapping[str, list[Outline]]):
        self.quarterly = form.name == "10-Q"
        self.primary = primary
        self.drafts = drafts
        self.exhibits = exhibits
        self.reports = [o for kind, found in exhibits.items() if re.match(r"EX-13\b", kind) for o in found]
        self.back_matter = [
            d for d in drafts if d.kind in ("signatures", "other") or d.has_topic("exhibits", "summary")
        ]
        self.back_matter += [d for d in drafts[-1:] if d not in self.back_matter and d.items]
        self.back_pages = [
            Place(primary, extent)
            for d in self.back_matter
            for extent in d.extents
            if extent.size > SHORTEST_BACK_PAGES
        ]
        self.found: dict[str, list[Place]] = {}  # the MD&A and the statements

    def resolve(self, draft: Draft) -> None:
        own = Extent(draft.body, draft.extents[0].end)
        draft.is_pointer, references = read_pointer(self.primary.markdown[own.start : own.end])
        inward = [reference for reference in references if not reference.in_other_filing(self.quarterly)]
        topic = next((topic for topic in ("financial_statements", "mda") if draft.has_topic(topic)), None)
        if topic is None:
            if draft.is_pointer:
                self._point(draft, [place for reference in inward for place in self._follow(draft, reference)])
            return
        if topic == "mda":
            places = self._mda(draft, inward) if draft.is_pointer and inward else []
        else:
            places = self._statements(draft, own, inward)
        self.found.setdefault(topic, []).extend(places or [Place(self.primary, extent) for extent in draft.extents])
        self._point(draft, [place for place in places if not self._adopt(draft, place)])
        draft.is_pointer = draft.is_pointer or bool(places)

    def _point(self, draft: Draft, places: list[Place]) -> None:
        for outline in dict.fromkeys(place.outline for place in places):
            own = draft.extents if outline is self.primary else []
            extents = merged(place.extent for place in places if place.outline is outline)
            draft.targets += [Place(outline, piece) for extent in extents for piece in extent.without(own)]

    def _adopt(self, draft: Draft, place: Place) -> bool:
        """Make Item 7 or 8 the home of financial pages that are only bound in after the last Item."""
        if place.outline is not self.primary:
            return False
        start, end = place.extent
        for holder in self.back_matter:
            if holder is not draft and any(e.start < start and end <= e.end for e in holder.extents):
                holder.extents = [piece for extent in holder.extents for piece in extent.without([place.extent])]
                draft.extents.append(place.extent)
                return True
        return False

    def _regions(self, references: list[Reference]) -> list[Place]:
        """Where an annual report's pages may be, the likeliest first."""
        named = [o for r in references for kind in r.exhibits() for o in _exhibits_of(self.exhibits, kind)]
        in_report = any(reference.in_annual_report for reference in references)
        reports = [Place(outline, outline.whole) for outline in dict.fromkeys(named + self.reports)]
        if in_report and not reports:  # some filers give the annual report another number
            others = (o for kind in ("EX-99", "EX-19", "EX-20") for o in _exhibits_of(self.exhibits, kind))
            return self.back_pages + [Place(o, o.whole) for o in others if o.whole.size > LONGEST_WITHOUT_STATEMENTS]
        return reports + self.back_pages if in_report else self.back_pages + reports

    def _statements(self, draft: Draft, own: Extent, references: list[Reference]) -> list[Place]:
        text = self.primary.markdown[own.start : min(own.end, own.start + 80)].lower()
        declines = not references and re.search(r"not applicable|omitted|\bnone\b|n/a", text)
        if own.size > LONGEST_WITHOUT_STATEMENTS or declines or find_notes_start(self.primary, own):
            return []
        if any(place.extent.size > SHORTEST_BACK_PAGES for place in self.found.get("financial_statements", ())):
            return []
        regions = self._regions(references)
        regions += [
            Place(self.primary, d.extents[0]) for d in self.drafts if references and d.extents and d is not draft
        ]
        for outline, region in regions:
            if statements := find_statements(outline, region):
                printed = self._pages(references, Place(outline, region))
                notes = find_notes_start(outline, region)
                if notes and any(pages.holds(notes.start) and pages.size > statements.size / 3 for pages in printed):
                    return [Place(outline, extent) for extent in _trimmed(printed, statements)]
                return [Place(outline, statements)]
        return self._pages_alone(references)

    def _mda(self, draft: Draft, references: list[Reference]) -> list[Place]:
        own_statements = [
            place for place in self.found.get("financial_statements", ()) if place.outline is self.primary
        ]
        for place in self._regions(references) + own_statements:
            outline, region = place
            named = [title for reference in references for title in _named_titles(reference, place, quoted_only=True)]
            if mda := find_mda(outline, region, named):
                printed = self._pages(references, place)
                if any(pages.holds(mda.start) and pages.size > mda.size / 3 for pages in printed):
                    return [Place(outline, extent) for extent in _trimmed(printed, mda)]
                return [Place(outline, mda)]
        return self._pages_alone(references)

    def _pages(self, references: list[Reference], place: Place) -> list[Extent]:
        outline, region = place
        found = (outline.printed(first, last, region.start) for r in references for first, last in r.pages())
        return merged(Extent(pages.start, min(pages.end, region.end)) for pages in found if pages)

    def _pages_alone(self, references: list[Reference]) -> list[Place]:
        """The pages that are named, when no title confirms them. A report that was not filed here has none."""
        regions = self._regions(references)
        if any(reference.in_annual_report for reference in references):
            regions = [place for place in regions if place.outline is not self.primary]
        for place in regions:
            if printed := self._pages(references, place):
                return [Place(place.outline, extent) for extent in printed]
        return []

    def _follow(self, draft: Draft, reference: Reference) -> list[Place]:
        places = [place for number in reference.notes() for place in self._note(draft, reference, number)]
        scopes = list(self._scopes(draft, reference))
        if places:  # a title outside the notes counts only where the sentence says that there is one
            return places + [found for scope in scopes for found in _under_named_titles(reference, scope)]
        if reference.in_statements:
            scopes += self.found.get("financial_statements", [])
        if places := [found for scope in scopes for found in _under_named_titles(reference, scope)]:
            return places
        wider = self._regions([reference])
        if not reference.in_annual_report:
            wider = [*self.found.get("mda", []), *wider]
            wider += [Place(self.primary, e) for d in self.drafts if d.items and d is not draft for e in d.extents]
        for scope in wider if not scopes or reference.quoted() else ():
            if places := _under_named_titles(reference, scope):
                return places
        if places := self._pages_alone([reference]):
            return [found for place in places for found in _under_usual_title(draft, [place]) or [place]]
        if reference.notes() and not reference.in_statements:
            return []
        return _under_usual_title(draft, scopes)

    def _scopes(self, draft: Draft, reference: Reference) -> Iterator[Place]:
        """The Items that a sentence names, other than the statements."""
        numbers = reference.items()
        for other in self.drafts:
            is_named = any(i.number in numbers and (i.part == "I" or not self.quarterly) for i in other.items)
            if other.has_topic("mda"):
                if reference.in_mda or (is_named and other is not draft):
                    yield from self.found.get("mda", [])
            elif other.has_topic("financial_statements"):
                if is_named and not reference.in_statements:
                    yield from self.found.get("financial_statements", [])
            elif is_named and other is not draft:
                yield from (Place(self.primary, extent) for extent in other.extents)
                yield from other.targets

    def _note(self, draft: Draft, reference: Reference, number: str) -> list[Place]:
        for outline, statements in self.found.get("financial_statements", ()):
            if found := find_note(outline, statements, number):
                title, extent = found
                note = Place(outline, extent)
                inner = _under_named_titles(reference, Place(outline, Extent(title.start + 1, extent.end)), title.words)
                if number in ("1", "a"):  # the accounting policies: only a small piece is on any one topic
                    return inner or _under_usual_title(draft, [note]) or ([] if reference.in_mda else [note])
                return inner or [note]
        return []


def _trimmed(pages: list[Extent], part: Extent) -> list[Extent]:
    """Printed pages, less what their first and last page hold before and after the part that is meant."""
    near = 4000
    return [
        Extent(
            part.start if 0 < part.start - extent.start < near else extent.start,
            part.end if 0 < extent.end - part.end < near and part.end > extent.start else extent.end,
        )
        for extent in pages
        if extent.holds(part.start) or extent.end > part.start or extent.size > 0
    ]


def _named_titles(reference: Reference, scope: Place, outer: str = "", quoted_only: bool = False) -> list[Title]:
    """The titles of a scope that the sentence names. `outer` is the title of the scope itself."""
    titles = scope.outline.titles_in(scope.extent)
    quoted = [name for name in reference.quoted() if name not in outer]
    cased = reference.naming_words()
    sentence = cased.lower()
    best: dict[str, Title] = {}
    for title in titles:
        words = re.sub(r"^(?:note )?\d{1,2} ", "", title.words) if title.words[:1] in "n123456789" else title.words
        if (
            len(words) < 4
            or words not in sentence
            or words in outer
            or (words in best and best[words].level <= title.level)
        ):
            continue
        if words in quoted or (not quoted_only and _is_name(cased, sentence, words)):
            best[words] = title
    named = [
        title for words, title in best.items() if words in quoted or not any(words in other != words for other in best)
    ]
    for name in quoted:
        if name not in best and len(name) > 8:
            close = [t for t in titles if t.words.startswith(name) or fuzz.ratio(name, t.words, score_cutoff=86)]
            named += [min(close, key=lambda title: title.level)] if close else []
    return named


def _is_name(cased: str, sentence: str, words: str) -> bool:
    """Whether the words stand in the sentence as a name: with a capital, and not as its first word."""
    at = sentence.find(f" {words} ", 1)
    while at >= 0 and not cased[at + 1].isupper():
        at = sentence.find(f" {words} ", at + 1)
    return at >= 0 and words not in (
        "company",
        "the company",
        "general",
        "report",
        "annual report",
        "item",
        "note",
        "notes",
    )


def _under_named_titles(reference: Reference, scope: Place, outer: str = "") -> list[Place]:
    extents = [scope.outline.under(title, scope.extent) for title in _named_titles(reference, scope, outer)]
    # Of a path of titles, the innermost is meant.
    inner = [e for e in extents if not any(e.holds(other.start) and other.start > e.start for other in extents)]
    return [Place(scope.outline, extent) for extent in inner]


def _under_usual_title(draft: Draft, scopes: list[Place]) -> list[Place]:
    for pattern in (pattern for item in draft.items for pattern in _USUAL_TITLES.get(item.topic, ())):
        matches = re.compile(pattern).match
        for outline, extent in scopes:
            if titles := [title for title in outline.titles_in(extent) if matches(title.words)]:
                return [Place(outline, outline.under(min(titles, key=lambda title: title.level), extent))]
    return []
