"""A filing's exhibits by type, and the link from an 8-K's Items to its press releases."""

import re
from collections.abc import Iterable

from edgar_assets.filings.items.drafts import Location, SectionDraft
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.pointers.detection import read_pointer
from edgar_assets.filings.items.pointers.references import Reference

_TYPE = re.compile(r"(?i)EX-0*(\d{1,3})(?:\.0*(\d{1,3}))?")


class Exhibits:
    def __init__(self, documents: Iterable[tuple[str, Outline]]) -> None:
        self._by_number: dict[str, list[tuple[str, Location]]] = {}
        for kind, outline in documents:
            if found := _TYPE.match(kind):
                self._by_number.setdefault(found[1], []).append((found[2] or "", Location(outline, outline.whole)))

    def numbered(self, number: str, part: str = "") -> list[Location]:
        """Exhibit 99.1 or, as filers often number them differently in the text, failing that every Exhibit 99."""
        family = self._by_number.get(number, [])
        return [location for own, location in family if part and own == part] or [location for _, location in family]

    def cited(self, references: Iterable[Reference]) -> list[Location]:
        return [location for each in references for exhibit in each.exhibits() for location in self.numbered(*exhibit)]


def link_press_releases(primary: Outline, drafts: list[SectionDraft], exhibits: Exhibits) -> None:
    """Make the EX-99 the target of an 8-K's earnings Item, and of an Item that only says "see the press release"."""
    for draft in drafts:
        if not draft.items or draft.has_topic("exhibits"):
            continue
        is_pointer, references = read_pointer(primary.markdown, draft.text_extent, draft.has_topic("earnings"))
        if is_pointer or draft.has_topic("earnings"):
            named = [exhibit for reference in references for exhibit in reference.exhibits() if exhibit[0] == "99"]
            releases = [location for exhibit in named for location in exhibits.numbered(*exhibit)]
            if not releases and draft.has_topic("earnings"):
                releases = exhibits.numbered("99")[:1]
            draft.targets = list(dict.fromkeys(releases))
            draft.is_pointer = bool(releases)
