"""Settle where a report's MD&A and financial statements are: under their Items, at the back, or in an exhibit."""

import re

from edgar_assets.filings.items.annual_report import find_mda, find_notes, find_statements, is_parent_only
from edgar_assets.filings.items.drafts import Place, SectionDraft, homes
from edgar_assets.filings.items.extents import Extent, merged
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.pointing.exhibits import Exhibits
from edgar_assets.filings.items.pointing.naming import named_titles
from edgar_assets.filings.items.pointing.references import Reference

LONGEST_WITHOUT_STATEMENTS = 25_000  # an Item 8 longer than this holds them itself
SHORTEST_PART = 3000  # that can be an MD&A or the statements
PAGE = 4000  # characters, roughly

_DECLINES = re.compile(r"(?i)not applicable|omitted|\bnone\b(?! of)|n/a")


class MainParts:
    """`mda` and `statements` say where that text is, once its Item has been settled."""

    def __init__(self, primary: Outline, drafts: list[SectionDraft], exhibits: Exhibits) -> None:
        self.primary = primary
        self.drafts = drafts
        self.exhibits = exhibits
        self.mda: list[Place] = []
        self.statements: list[Place] = []
        self._misnumbered: set[Outline] = set()  # their page numbers are not those that the pointers cite
        back = [d for d in drafts if d.kind in ("signatures", "other") or d.has_topic("exhibits", "summary")]
        self._back_pages = self._long(back)
        self._item_pages = self._long([draft for draft in reversed(drafts) if draft.items and draft not in back])

    def _long(self, drafts: list[SectionDraft]) -> list[Place]:
        return [place for place in homes(self.primary, drafts) if place.extent.size > SHORTEST_PART]

    def regions(self, references: list[Reference]) -> list[Place]:
        """Where an annual report's pages may be, the likeliest first."""
        named = [place for r in references for exhibit in r.exhibits() for place in self.exhibits.numbered(*exhibit)]
        if not any(reference.in_annual_report for reference in references):
            return list(dict.fromkeys(named + self._back_pages + self.exhibits.numbered("13")))
        # Some filers give the annual report another number.
        others = (place for number in ("99", "19", "20") for place in self.exhibits.numbered(number))
        long_others = [place for place in others if place.extent.size > LONGEST_WITHOUT_STATEMENTS]
        return list(dict.fromkeys(named + self.exhibits.numbered("13") + self._back_pages + long_others))

    def pages(self, references: list[Reference], scope: Place) -> list[Place]:
        outline, region = scope
        if outline in self._misnumbered:
            return []
        found = (outline.printed(first, last, region.start) for r in references for first, last in r.pages())
        return [Place(outline, e) for e in merged(Extent(p.start, min(p.end, region.end)) for p in found if p)]

    def pages_alone(self, references: list[Reference]) -> list[Place]:
        """The pages that are named, when no title confirms them. A report that was not filed here has none."""
        regions = self.regions(references)
        if any(reference.in_annual_report for reference in references):
            regions = [place for place in regions if place.outline is not self.primary]
        return next((pages for place in regions if (pages := self.pages(references, place))), [])

    def settle_statements(self, draft: SectionDraft, references: list[Reference]) -> None:
        """An Item 8 that does not hold the statements points to them, in whatever words and at whatever length."""
        is_settled = any(place.extent.size > SHORTEST_PART for place in self.statements)
        may_point = self._may_point(draft, references, LONGEST_WITHOUT_STATEMENTS) and not is_settled
        places = self._find_statements(draft, references) if may_point else []
        self.statements += self._give(draft, places)

    def settle_mda(self, draft: SectionDraft, references: list[Reference]) -> None:
        may_point = references or self._may_point(draft, references, SHORTEST_PART // 10)
        self.mda += self._give(draft, self._find_mda(draft, references) if may_point else [])

    def _may_point(self, draft: SectionDraft, references: list[Reference], longest: int) -> bool:
        own = draft.text_extent
        declines = not references and _DECLINES.search(self.primary.markdown, own.start, min(own.end, own.start + 80))
        return 0 < own.size <= longest and not declines

    def _find_statements(self, draft: SectionDraft, references: list[Reference]) -> list[Place]:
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
                by_titles = [Place(scope.outline, extent) for extent in (found.detached, found.extent) if extent]
                return self._by_pages(references, scope, found.extent, found.notes) or by_titles
        return self.pages_alone(references) if draft.is_pointer else []

    def _find_mda(self, draft: SectionDraft, references: list[Reference]) -> list[Place]:
        scopes = self.regions(references) + (self._item_pages if draft.is_pointer else [])
        is_bound_in = any(place.outline is self.primary for place in self.statements)
        if not is_bound_in and any(reference.in_annual_report for reference in references):
            scopes = [scope for scope in scopes if scope.outline is not self.primary]
        for scope in scopes:
            if scope.extent in draft.extents:
                continue
            is_item = scope in self._item_pages  # an Item's own subheadings must not be mistaken for the MD&A
            quoting = [] if is_item else [reference for reference in references if reference.quoted()]
            named = [title for reference in quoting for title in named_titles(draft.items[0], reference, scope)]
            mda = find_mda(*scope, named, by_title_only=is_item or not draft.is_pointer)
            if mda and mda.size > max(SHORTEST_PART, 3 * draft.text_extent.size):
                return self._by_pages(references, scope, mda, mda.start) or [Place(scope.outline, mda)]
        return self.pages_alone(references) if draft.is_pointer else []

    def _by_pages(self, references: list[Reference], scope: Place, part: Extent, landmark: int) -> list[Place]:
        """The pages that are named, if they hold the landmark of a part that was found by its titles."""
        pages = [place.extent for place in self.pages(references, scope)]
        if not any(extent.holds(landmark) for extent in pages):
            self._misnumbered.update([scope.outline] if pages else [])
            return []
        if sum(extent.size for extent in pages) < part.size / 2:  # only where it begins
            return []
        return [Place(scope.outline, _trimmed(extent, part)) for extent in pages]

    def _give(self, draft: SectionDraft, places: list[Place]) -> list[Place]:
        """Make these places the draft's text, and say where that text now is."""
        if not places:
            return [] if draft.is_pointer else homes(self.primary, [draft]) + draft.targets
        draft.is_pointer = True
        draft.point_to(self.primary, [place for place in places if not self._adopt(draft, place)])
        return places

    def _adopt(self, draft: SectionDraft, place: Place) -> bool:
        """Make Item 7 or 8 the home of financial pages that are only bound in after some other section."""
        start, end = place.extent
        for holder in self.drafts if place.outline is self.primary else ():
            keeps = holder is draft or holder.has_topic("mda", "financial_statements", "business")
            if not keeps and any(e.start <= start and end <= e.end for e in holder.extents):
                if start == holder.extents[0].start:  # its heading stays with it
                    return False
                holder.extents = [piece for extent in holder.extents for piece in extent.without([place.extent])]
                draft.extents.append(place.extent)
                return True
        return False


def _trimmed(pages: Extent, part: Extent) -> Extent:
    """Pages less what stands before a part on the first of them, and after it on the last."""
    start, end = pages
    starts_on_first, ends_on_last = start < part.start < min(end, start + PAGE), max(start, end - PAGE) < part.end < end
    return Extent(part.start if starts_on_first else start, part.end if ends_on_last else end)
