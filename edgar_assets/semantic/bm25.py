"""How well a chunk's words answer a query: BM25, with more for words that stand together as they were typed."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from edgar_assets.semantic.query import Match, Query

K1, B = 1.2, 0.75
USUAL_LENGTH = 1400  # of a chunk, in characters; the dataset's own mean would move with every new filing
WIDEST_GAP = len(" of the ")  # between two words that stand together
PAIR_SHARE = 0.5  # of its words' weights, which a pair earns again


def idf(chunks: int, with_term: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(chunks - with_term, 0) + 0.5) / (with_term + 0.5))


@dataclass(frozen=True)
class Scorer:
    query: Query
    weights: Mapping[str, float]  # the idf of each of the query's terms

    def bm25(self, text: str, matches: Sequence[Match]) -> float:
        return _bm25_sum(((match.term, self.weights[match.term]) for match in matches), len(text))

    def with_proximity(self, bm25: float, text: str, matches: Sequence[Match]) -> float:
        """More for words that stand together, and up to half less for words that are missing."""
        return (bm25 + _bm25_sum(self._pairs(matches), len(text))) * (1 + self.share_of_terms(matches)) / 2

    def share_of_terms(self, matches: Sequence[Match]) -> float:
        """How much of the query is among these matches, however often: from 0 to 1."""
        found = {match.term for match in matches}
        return sum(weight for term, weight in self.weights.items() if term in found) / self._total

    def share_of_pairs(self, matches: Sequence[Match]) -> float:
        return sum(dict(self._pairs(matches)).values()) / self._total

    @cached_property
    def _total(self) -> float:
        return sum(self.weights.values())

    def _pairs(self, matches: Sequence[Match]) -> Iterator[tuple[object, float]]:
        for first, second in pairwise(matches):
            if second.start - first.end <= WIDEST_GAP and (pair := (first.term, second.term)) in self._typed_pairs:
                yield pair, PAIR_SHARE * (self.weights[first.term] + self.weights[second.term])

    @cached_property
    def _typed_pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(self.query.stems))


def _bm25_sum(occurrences: Iterable[tuple[object, float]], length: int) -> float:
    damping = K1 * (1 - B + B * length / USUAL_LENGTH)
    return sum(weight * (K1 + 1) * count / (count + damping) for (_, weight), count in Counter(occurrences).items())
