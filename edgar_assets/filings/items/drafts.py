"""A section of the primary document while it is being worked out."""

from dataclasses import dataclass, field
from typing import NamedTuple

from edgar_assets.filings.items.catalog import Item
from edgar_assets.filings.items.outline import Extent, Outline


class Place(NamedTuple):
    outline: Outline
    extent: Extent


@dataclass(slots=True, eq=False)
class Draft:
    kind: str
    method: str
    extents: list[Extent]  # what it is home to
    items: tuple[Item, ...] = ()  # several under a combined heading
    body: int = 0  # where the text under its heading starts
    targets: list[Place] = field(default_factory=list)
    is_pointer: bool = False

    def has_topic(self, *topics: str) -> bool:
        return any(item.topic in topics for item in self.items)
