"""Ranges of characters in a document's markdown."""

from collections.abc import Iterable
from typing import NamedTuple


class Extent(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def contains(self, offset: int) -> bool:
        return self.start <= offset < self.end

    def without(self, others: Iterable["Extent"]) -> list["Extent"]:
        """The pieces of this extent that none of the others covers."""
        pieces, start = [], self.start
        for other in sorted(others):
            if other.start < self.end and other.end > start:
                pieces.append(Extent(start, other.start))
                start = other.end
        return [piece for piece in (*pieces, Extent(start, self.end)) if piece.size > 0]


def merged(extents: Iterable[Extent]) -> list[Extent]:
    """The extents in order, with those that overlap or touch joined."""
    result: list[Extent] = []
    for extent in sorted(extents):
        if result and extent.start <= result[-1].end:
            result[-1] = Extent(result[-1].start, max(result[-1].end, extent.end))
        elif extent.size > 0:
            result.append(extent)
    return result
