"""A section of the primary document while its boundaries and targets are being found."""

from dataclasses import dataclass, field
from typing import NamedTuple

from edgar_assets.filings.items.catalog import Item
from edgar_assets.filings.items.outline import Extent, Outline, merged


class Location(NamedTuple):
    outline: Outline
    extent: Extent


@dataclass(slots=True, eq=False)
class SectionDraft:
    kind: str
    method: str
    extents: list[Extent]  # its own text
    items: tuple[Item, ...] = ()  # several under a combined heading
    body: int = 0  # where the text under its heading starts
    targets: list[Location] = field(default_factory=list)
    is_pointer: bool = False

    def has_topic(self, *topics: str) -> bool:
        return any(item.topic in topics for item in self.items)

    @property
    def text_extent(self) -> Extent:
        """The text under its heading; empty if it has no heading."""
        return Extent(self.body, self.extents[0].end) if self.body else Extent(0, 0)

    def add_targets(self, primary: Outline, locations: list[Location]) -> None:
        for outline in dict.fromkeys(location.outline for location in locations):
            own = self.extents if outline is primary else []
            extents = merged(location.extent for location in locations if location.outline is outline)
            self.targets += [Location(outline, piece) for extent in extents for piece in extent.without(own)]


def own_locations(primary: Outline, drafts: list[SectionDraft]) -> list[Location]:
    return [Location(primary, extent) for draft in drafts for extent in draft.extents]
