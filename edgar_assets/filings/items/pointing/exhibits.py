"""A filing's exhibits by type, and the link from an 8-K's Items to its press releases."""

import re
from collections.abc import Iterable

from edgar_assets.filings.items.drafts import Place, SectionDraft
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.pointing.sentences import read_pointer

_TYPE = re.compile(r"(?i)EX-0*(\d{1,3})(?:\.0*(\d{1,3}))?")


class Exhibits:
    def __init__(self, documents: Iterable[tuple[str, Outline]]) -> None:
        self._by_number: dict[str, list[tuple[str, Place]]] = {}
        for kind, outline in documents:
            if found := _TYPE.match(kind):
                self._by_number.setdefault(found[1], []).append((found[2] or "", Place(outline, outline.whole)))

    def numbered(self, number: str, part: str = "") -> list[Place]:
        """Exhibit 99.1 or, as filers often number them differently in the text, failing that every Exhibit 99."""
        family = self._by_number.get(number, [])
        return [place for own, place in family if part and own == part] or [place for _, place in family]


def link_releases(primary: Outline, drafts: list[SectionDraft], exhibits: Exhibits) -> None:
    """The substance of an earnings 8-K, and of one that only says "see the press release", is in an EX-99."""
    for draft in drafts:
        if not draft.items or draft.has_topic("exhibits"):
            continue
        is_pointer, references = read_pointer(primary.markdown, draft.text_extent, draft.has_topic("earnings"))
        if is_pointer or draft.has_topic("earnings"):
            named = [exhibit for reference in references for exhibit in reference.exhibits() if exhibit[0] == "99"]
            releases = [place for exhibit in named for place in exhibits.numbered(*exhibit)]
            if not releases and draft.has_topic("earnings"):
                releases = exhibits.numbered("99")[:1]
            draft.targets = list(dict.fromkeys(releases))
            draft.is_pointer = bool(releases)
