"""Find a report's MD&A and financial statements: under their Items, at the back, or in an exhibit."""

import re

from edgar_assets.filings.items.annual_report import find_mda, find_notes, find_statements, is_parent_only
from edgar_assets.filings.items.drafts import Location, SectionDraft, own_locations
from edgar_assets.filings.items.outline import Extent, Outline, merged
from edgar_assets.filings.items.pointers.cited_titles import cited_titles
from edgar_assets.filings.items.pointers.exhibits import Exhibits
from edgar_assets.filings.items.pointers.references import Reference

LONGEST_WITHOUT_STATEMENTS = 25_000  # an Item 8 longer than this holds them itself
SHORTEST_PART = 3000  # that can be an MD&A or the statements
PAGE_LENGTH = 4000  # characters, roughly

_NOT_APPLICABLE = re.compile(r"(?i)not applicable|omitted|\bnone\b(?! of)|n/a")


class FinancialPages:
    """`mda` and `statements` hold where that text is, once its Item has been resolved."""

    def __init__(self, primary: Outline, drafts: list[SectionDraft], exhibits: Exhibits) -> None:
        self.primary = primary
        self.drafts = drafts
        self.exhibits = exhibits
        self.mda: list[Location] = []
        self.statements: list[Location] = []
        self._misnumbered: set[Outline] = set()  # their page numbers are not those that the pointers cite
        back = [d for d in drafts if d.kind in ("signatures", "other") or d.has_topic("exhibits", "summary")]
        self._back_pages = self._long_sections(back)
        self._item_pages = self._long_sections([d for d in reversed(drafts) if d.items and d not in back])

    def _long_sections(self, drafts: list[SectionDraft]) -> list[Location]:
        return [location for location in own_locations(self.primary, drafts) if location.extent.size > SHORTEST_PART]

    def regions(self, references: list[Reference]) -> list[Location]:
        """Where an annual report's pages may be, the likeliest first."""
        named = self.exhibits.cited(references)
        if not any(reference.in_annual_report for reference in references):
            return list(dict.fromkeys(named + self._back_pages + self.exhibits.numbered("13")))
        # Some filers give the annual report another number.
        others = (location for number in ("99", "19", "20") for location in self.exhibits.numbered(number))
        long_others = [location for location in others if location.extent.size > LONGEST_WITHOUT_STATEMENTS]
        return list(dict.fromkeys(named + self.exhibits.numbered("13") + self._back_pages + long_others))

    def pages(self, references: list[Reference], scope: Location) -> list[Location]:
        outline, region = scope
        if outline in self._misnumbered:
            return []
        found = (outline.printed_pages(first, last, region.start) for r in references for first, last in r.pages())
        return [Location(outline, e) for e in merged(Extent(p.start, min(p.end, region.end)) for p in found if p)]

    def unconfirmed_pages(self, references: list[Reference]) -> list[Location]:
        """The cited pages, where no title confirms them. None if they are in a report that was not filed here."""
        regions = self.regions(references)
        if any(reference.in_annual_report for reference in references):
            regions = [location for location in regions if location.outline is not self.primary]
        return next((pages for location in regions if (pages := self.pages(references, location))), [])

    def resolve_statements(self, draft: SectionDraft, references: list[Reference]) -> None:
        """Find the statements. An Item 8 that does not hold them counts as a pointer, whatever its wording."""
        is_found = any(location.extent.size > SHORTEST_PART for location in self.statements)
        may_point = self._may_point(draft, references, LONGEST_WITHOUT_STATEMENTS) and not is_found
        locations = self._find_statements(draft, references) if may_point else []
        self.statements += self._assign(draft, locations)

    def resolve_mda(self, draft: SectionDraft, references: list[Reference]) -> None:
        may_point = references or self._may_point(draft, references, SHORTEST_PART // 10)
        self.mda += self._assign(draft, self._find_mda(draft, references) if may_point else [])

    def _may_point(self, draft: SectionDraft, references: list[Reference], longest: int) -> bool:
        own = draft.text_extent
        opening = self.primary.markdown, own.start, min(own.end, own.start + 80)
        return 0 < own.size <= longest and bool(references or not _NOT_APPLICABLE.search(*opening))

    def _find_statements(self, draft: SectionDraft, references: list[Reference]) -> list[Location]:
        if find_notes(self.primary, draft.text_extent) is not None:
            draft.is_pointer = False  # "the statements follow", and they do
            return []
        in_report = any(reference.in_annual_report for reference in references)
        for scopes in (self.regions(references), self._item_pages):
            candidates = [
                (scope, found)
                for scope in scopes
                if scope.extent not in draft.extents and (found := find_statements(*scope))
                if not (in_report and is_parent_only(scope.outline, scope.extent, found))
            ]
            if candidates:  # the longest, since schedules and a subsidiary's statements have notes too
                scope, found = max(candidates, key=lambda pair: pair[1].extent.end - pair[1].notes)
                by_titles = [Location(scope.outline, extent) for extent in (found.detached, found.extent) if extent]
                return self._by_pages(references, scope, found.extent, found.notes) or by_titles
        return self.unconfirmed_pages(references) if draft.is_pointer else []

    def _find_mda(self, draft: SectionDraft, references: list[Reference]) -> list[Location]:
        scopes = self.regions(references) + (self._item_pages if draft.is_pointer else [])
        is_in_primary = any(location.outline is self.primary for location in self.statements)
        if not is_in_primary and any(reference.in_annual_report for reference in references):
            scopes = [scope for scope in scopes if scope.outline is not self.primary]
        for scope in scopes:
            if scope.extent in draft.extents:
                continue
            is_item = scope in self._item_pages  # an Item's own subheadings must not be mistaken for the MD&A
            quoting = [] if is_item else [reference for reference in references if reference.quoted()]
            named = [title for reference in quoting for title in cited_titles(draft.items[0], reference, scope)]
            mda = find_mda(*scope, named, by_title_only=is_item or not draft.is_pointer)
            if mda and mda.size > max(SHORTEST_PART, 3 * draft.text_extent.size):
                return self._by_pages(references, scope, mda, mda.start) or [Location(scope.outline, mda)]
        return self.unconfirmed_pages(references) if draft.is_pointer else []

    def _by_pages(self, references: list[Reference], scope: Location, part: Extent, landmark: int) -> list[Location]:
        """The cited pages, if they include the offset `landmark` of the part that was found by its titles."""
        pages = [location.extent for location in self.pages(references, scope)]
        if not any(extent.contains(landmark) for extent in pages):
            self._misnumbered.update([scope.outline] if pages else [])
            return []
        if sum(extent.size for extent in pages) < part.size / 2:  # only where it begins
            return []
        return [Location(scope.outline, _trim_pages(extent, part)) for extent in pages]

    def _assign(self, draft: SectionDraft, locations: list[Location]) -> list[Location]:
        """Make these locations the section's own text or its targets. Returns where its text now is."""
        if not locations:
            return [] if draft.is_pointer else own_locations(self.primary, [draft]) + draft.targets
        draft.is_pointer = True
        draft.add_targets(self.primary, [each for each in locations if not self._take_over_pages(draft, each)])
        return locations

    def _take_over_pages(self, draft: SectionDraft, location: Location) -> bool:
        """Move financial pages to Item 7 or 8 from the section that they merely follow. Returns whether they moved."""
        start, end = location.extent
        for owner in self.drafts if location.outline is self.primary else ():
            keeps = owner is draft or owner.has_topic("mda", "financial_statements", "business")
            if not keeps and any(e.start <= start and end <= e.end for e in owner.extents):
                if start == owner.extents[0].start:  # its heading stays with it
                    return False
                owner.extents = [piece for extent in owner.extents for piece in extent.without([location.extent])]
                draft.extents.append(location.extent)
                return True
        return False


def _trim_pages(pages: Extent, part: Extent) -> Extent:
    """The pages, without the text before `part` on the first of them and after it on the last."""
    start, end = pages
    starts_on_first = start < part.start < min(end, start + PAGE_LENGTH)
    ends_on_last = max(start, end - PAGE_LENGTH) < part.end < end
    return Extent(part.start if starts_on_first else start, part.end if ends_on_last else end)
