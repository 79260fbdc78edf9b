"""A section of the primary document while it is being worked out."""

from dataclasses import dataclass, field
from typing import NamedTuple

from edgar_assets.filings.items.extents import Extent, merged
from edgar_assets.filings.items.forms import Item
from edgar_assets.filings.items.outline import Outline


class Place(NamedTuple):
    outline: Outline
    extent: Extent


@dataclass(slots=True, eq=False)
class SectionDraft:
    kind: str
    method: str
    extents: list[Extent]  # what it is home to
    items: tuple[Item, ...] = ()  # several under a combined heading
    body: int = 0  # where the text under its heading starts
    targets: list[Place] = field(default_factory=list)
    is_pointer: bool = False

    def has_topic(self, *topics: str) -> bool:
        return any(item.topic in topics for item in self.items)

    @property
    def text_extent(self) -> Extent:
        """What stands under its heading; empty if it has no heading."""
        return Extent(self.body, self.extents[0].end) if self.body else Extent(0, 0)

    def point_to(self, primary: Outline, places: list[Place]) -> None:
        for outline in dict.fromkeys(place.outline for place in places):
            own = self.extents if outline is primary else []
            extents = merged(place.extent for place in places if place.outline is outline)
            self.targets += [Place(outline, piece) for extent in extents for piece in extent.without(own)]


def homes(primary: Outline, drafts: list[SectionDraft]) -> list[Place]:
    return [Place(primary, extent) for draft in drafts for extent in draft.extents]
