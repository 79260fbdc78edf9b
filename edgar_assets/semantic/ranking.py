"""One search: the candidates from the keyword and vector indexes, their fusion, and the hits that they make."""

from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from edgar_assets.semantic.bm25 import Scorer
from edgar_assets.semantic.filters import Condition
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.keyword_index import KeywordIndex, Row
from edgar_assets.semantic.query import Match, Query, Span
from edgar_assets.semantic.repeats import HitGroup, newest_first, repeat_key
from edgar_assets.semantic.snippets import Snippet, make_snippet
from edgar_assets.semantic.stale_passages import remap_stale_passages
from edgar_assets.store import Store
from edgar_assets.store.tables.semantic import EMBEDDED

if TYPE_CHECKING:
    from edgar_assets.semantic.runtimes import Vectors
    from edgar_assets.semantic.vector_index import VectorIndex

Mode = Literal["hybrid", "keyword", "vector"]
Scores = dict[str, float]  # by chunk

FIRST_DEPTH = 40  # candidates from each index; more are read if repeats leave too few hits
MAX_DEPTH = 10_000
# The index's own order depends a little on the mean length of all its chunks, later ones included. So under `as_of`
# this many times the candidates are read, and cut by our scores.
AS_OF_OVERFETCH = 3
RRF_K = 10  # the k of reciprocal rank fusion
WORDS_BONUS = 0.5  # for having all of the query's words: as much as first place in one index
MIN_COSINE = 0.2  # a passage further than this is unrelated, and does not pad out a hybrid search
SCORE_DECIMALS = 4  # to which two scores must agree to be equal


@dataclass
class Ranking:
    store: Store
    query: Query
    mode: Mode
    condition: Condition
    as_of_us: int | None
    chunks: KeywordIndex
    passages: "VectorIndex | None" = None
    vector: "Future[Vectors] | None" = None  # of the query
    _rows: dict[str, Row] = field(default_factory=dict)
    _closest: dict[str, Span | None] = field(default_factory=dict)  # each chunk's best passage
    # By text: boilerplate brings the same many times, and a deeper search brings the first candidates again.
    _match_cache: dict[str, list[Match]] = field(default_factory=dict)
    _snippet_cache: dict[tuple[str, Span | None], Snippet] = field(default_factory=dict)

    def hits(self, limit: int, group: bool) -> list[Hit]:
        depth = max(FIRST_DEPTH, 2 * limit)
        while True:
            with ThreadPoolExecutor(1) as pool:
                nearest = pool.submit(self._vector_scores, depth)
                by_keyword, more_by_keyword = self._keyword_scores(depth)
            by_vector, more_by_vector = nearest.result()
            self._rows |= self.chunks.fetch([id for id in by_vector if id not in self._rows])
            # The indexes are updated apart, so for a moment a passage can outlive its chunk.
            by_vector = {id: cosine for id, cosine in by_vector.items() if id in self._rows}
            groups = self._groups(self._fuse(by_keyword, by_vector), limit, group)
            if len(groups) >= limit or depth >= MAX_DEPTH or not (more_by_keyword or more_by_vector):
                return [each.hit() for each in groups[:limit]]
            depth = min(4 * depth, MAX_DEPTH)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.query, self.chunks.weights(self.query, self.as_of_us))

    def _keyword_scores(self, depth: int) -> tuple[Scores, bool]:
        """The best chunks' scores, and whether a deeper search could add a hit."""
        if self.mode == "vector":
            return {}, False
        scorer, asked = self._scorer, depth if self.as_of_us is None else AS_OF_OVERFETCH * depth
        rows = self.chunks.matching(self.query, scorer.weights, self.condition, asked)
        self._rows |= rows
        bm25 = {id: scorer.bm25(row["text"], self._matches(id)) for id, row in rows.items()}
        scores = {id: scorer.with_proximity(bm25[id], rows[id]["text"], self._matches(id)) for id in _best(bm25, depth)}
        return scores, len(rows) >= depth

    def _vector_scores(self, depth: int) -> tuple[Scores, bool]:
        """The closest chunks' cosines, and whether a deeper search could add a hit."""
        if self.passages is None or self.vector is None:
            return {}, False
        found = self.passages.nearest(self.vector.result(), self.condition, depth)
        if self.mode == "hybrid":
            found = [(id, cosine, span) for id, cosine, span in found if cosine >= MIN_COSINE]
        cosines: Scores = {}
        for id, cosine, span in remap_stale_passages(self.store, found):
            if id not in cosines:
                cosines[id], self._closest[id] = cosine, span
        return cosines, len(found) == depth and (self.mode == "vector" or not self.query.phrases)

    def _fuse(self, by_keyword: Scores, by_vector: Scores) -> Scores:
        if self.mode != "hybrid" or self.passages is None:
            return by_keyword or by_vector
        keyword_ranks, vector_ranks = _reciprocal_ranks(by_keyword), _reciprocal_ranks(by_vector)
        # A filing that awaits its vectors would lose to every other, so its one rank counts for both.
        filing_of = {id: self._rows[id]["accession"] for id in keyword_ranks if id not in vector_ranks}
        embedded = self.store.ledger.units(EMBEDDED, sorted(set(filing_of.values())), state="done")
        vector_ranks |= {id: keyword_ranks[id] for id, accession in filing_of.items() if accession not in embedded}
        shares = {id: self._scorer.share_of_terms(self._matches(id)) for id in keyword_ranks | vector_ranks}
        return {
            id: keyword_ranks.get(id, 0) + vector_ranks.get(id, 0) + WORDS_BONUS * share for id, share in shares.items()
        }

    def _groups(self, scores: Scores, limit: int, group: bool) -> list[HitGroup]:
        """Between equals, the newest filing leads. As many again as the limit are read, to find the hits' repeats."""
        scores = {id: round(score, SCORE_DECIMALS) for id, score in scores.items() if self._has_phrases(id)}
        wanted = set(_best(scores, 2 * limit))
        groups: dict[object, HitGroup] = {}
        for id in sorted(scores, key=lambda id: (-scores[id], *newest_first(self._rows[id]))):
            if len(groups) >= limit and id not in wanted:
                break
            row, snippet = self._rows[id], self._snippet(id)
            if (key := repeat_key(snippet) if group else id) in groups:
                groups[key].others.append(row)
            else:
                groups[key] = HitGroup(row, scores[id], snippet)
        return list(groups.values())

    def _matches(self, id: str) -> list[Match]:
        if (text := self._rows[id]["text"]) not in self._match_cache:
            self._match_cache[text] = self.query.matches(text)
        return self._match_cache[text]

    def _snippet(self, id: str) -> Snippet:
        text, passage = self._rows[id]["text"], self._closest.get(id)
        if (text, passage) not in self._snippet_cache:
            self._snippet_cache[text, passage] = make_snippet(text, self._matches(id), self._scorer, passage)
        return self._snippet_cache[text, passage]

    def _has_phrases(self, id: str) -> bool:
        return self.mode == "vector" or {match.term for match in self._matches(id)}.issuperset(self.query.phrases)


def _best(scores: Scores, count: int) -> list[str]:
    """With all that equal the last."""
    lowest = min(sorted(scores.values(), reverse=True)[:count], default=0)
    return [id for id, score in scores.items() if score >= lowest]


def _reciprocal_ranks(scores: Scores) -> Scores:
    """Equal scores share a rank, so fifty copies of one paragraph push the next down by one place, not fifty."""
    tied = defaultdict(list)
    for id, score in scores.items():
        tied[round(score, SCORE_DECIMALS)].append(id)
    ranked = enumerate(sorted(tied, reverse=True), 1)
    return {id: (RRF_K + 1) / (RRF_K + rank) / 2 for rank, score in ranked for id in tied[score]}
