"""One search: the candidates from each half of the index, their fusion, and the hits that they make."""

from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from edgar_assets.semantic.bm25 import Scorer
from edgar_assets.semantic.filters import Condition
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.keyword_index import Chunks, Row
from edgar_assets.semantic.query import Match, Query, Span
from edgar_assets.semantic.repeats import Group, newest_first, statement
from edgar_assets.semantic.snippets import Snippet, make_snippet
from edgar_assets.semantic.stale_passages import in_present_chunks
from edgar_assets.store import Store
from edgar_assets.store.tables.meaning import EMBEDDED

if TYPE_CHECKING:
    from edgar_assets.semantic.runtimes import Vectors
    from edgar_assets.semantic.vector_index import Passages

Mode = Literal["hybrid", "keyword", "vector"]
Scores = dict[str, float]  # by chunk

FIRST_DEPTH = 40  # candidates from each half; more are read if repeats leave too few hits
LAST_DEPTH = 10_000
# The index's own order depends a little on the mean length of all its chunks, later ones included. So under `as_of`
# this many times the candidates are read, and cut by our scores.
MARGIN = 3
FUSION_RANK = 10  # the k of reciprocal rank fusion
WORDS_BONUS = 0.5  # for having all of the query's words: as much as first place in one half
LEAST_COSINE = 0.2  # a passage further than this is unrelated, and does not pad out a hybrid search
PLACES = 4  # to which two scores must agree to be equal


@dataclass
class Ranking:
    store: Store
    query: Query
    mode: Mode
    condition: Condition
    known_by: int | None  # in ticks
    chunks: Chunks
    passages: "Passages | None" = None
    vector: "Future[Vectors] | None" = None  # of the query
    _rows: dict[str, Row] = field(default_factory=dict)
    _closest: dict[str, Span | None] = field(default_factory=dict)  # each chunk's best passage
    # By text: boilerplate brings the same many times, and a deeper search brings the first candidates again.
    _known_matches: dict[str, list[Match]] = field(default_factory=dict)
    _known_snippets: dict[tuple[str, Span | None], Snippet] = field(default_factory=dict)

    def hits(self, limit: int, group: bool) -> list[Hit]:
        depth = max(FIRST_DEPTH, 2 * limit)
        while True:
            with ThreadPoolExecutor(1) as beside:
                nearest = beside.submit(self._by_meaning, depth)
                by_word, has_more_words = self._by_word(depth)
            by_meaning, has_more_meanings = nearest.result()
            self._rows |= self.chunks.fetch([id for id in by_meaning if id not in self._rows])
            # The halves are updated apart, so for a moment a passage can outlive its chunk.
            by_meaning = {id: cosine for id, cosine in by_meaning.items() if id in self._rows}
            groups = self._groups(self._fuse(by_word, by_meaning), limit, group)
            if len(groups) >= limit or depth >= LAST_DEPTH or not (has_more_words or has_more_meanings):
                return [each.hit() for each in groups[:limit]]
            depth = min(4 * depth, LAST_DEPTH)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.query, self.chunks.weights(self.query, self.known_by))

    def _by_word(self, depth: int) -> tuple[Scores, bool]:
        """The best chunks' scores, and whether a deeper search could add a hit."""
        if self.mode == "vector":
            return {}, False
        scorer, asked = self._scorer, depth if self.known_by is None else MARGIN * depth
        rows = self.chunks.matching(self.query, scorer.weights, self.condition, asked)
        self._rows |= rows
        bm25 = {id: scorer.bm25(row["text"], self._matches(id)) for id, row in rows.items()}
        scores = {id: scorer.refined(bm25[id], rows[id]["text"], self._matches(id)) for id in _best(bm25, depth)}
        return scores, len(rows) >= depth

    def _by_meaning(self, depth: int) -> tuple[Scores, bool]:
        """The closest chunks' cosines, and whether a deeper search could add a hit."""
        if self.passages is None or self.vector is None:
            return {}, False
        found = self.passages.nearest(self.vector.result(), self.condition, depth)
        if self.mode == "hybrid":
            found = [each for each in found if each.cosine >= LEAST_COSINE]
        cosines: Scores = {}
        for id, cosine, span in in_present_chunks(self.store, found):
            if id not in cosines:
                cosines[id], self._closest[id] = cosine, span
        return cosines, len(found) == depth and (self.mode == "vector" or not self.query.phrases)

    def _fuse(self, by_word: Scores, by_meaning: Scores) -> Scores:
        if self.mode != "hybrid" or self.passages is None:
            return by_word or by_meaning
        words, meanings = _reciprocal_ranks(by_word), _reciprocal_ranks(by_meaning)
        # A filing that awaits its vectors would lose to every other, so its one rank counts for both.
        filing_of = {id: self._rows[id]["accession"] for id in words if id not in meanings}
        embedded = self.store.ledger.units(EMBEDDED, sorted(set(filing_of.values())), state="done")
        meanings |= {id: words[id] for id, accession in filing_of.items() if accession not in embedded}
        shares = {id: self._scorer.share_of_terms(self._matches(id)) for id in words | meanings}
        return {id: words.get(id, 0) + meanings.get(id, 0) + WORDS_BONUS * share for id, share in shares.items()}

    def _groups(self, scores: Scores, limit: int, group: bool) -> list[Group]:
        """Between equals, the newest filing leads. As many again as the limit are read, to find the hits' repeats."""
        scores = {id: round(score, PLACES) for id, score in scores.items() if self._has_phrases(id)}
        wanted = set(_best(scores, 2 * limit))
        groups: dict[object, Group] = {}
        for id in sorted(scores, key=lambda id: (-scores[id], *newest_first(self._rows[id]))):
            if len(groups) >= limit and id not in wanted:
                break
            row, snippet = self._rows[id], self._snippet(id)
            if (key := statement(snippet) if group else id) in groups:
                groups[key].others.append(row)
            else:
                groups[key] = Group(row, scores[id], snippet)
        return list(groups.values())

    def _matches(self, id: str) -> list[Match]:
        if (text := self._rows[id]["text"]) not in self._known_matches:
            self._known_matches[text] = self.query.matches(text)
        return self._known_matches[text]

    def _snippet(self, id: str) -> Snippet:
        text, passage = self._rows[id]["text"], self._closest.get(id)
        if (text, passage) not in self._known_snippets:
            self._known_snippets[text, passage] = make_snippet(text, self._matches(id), self._scorer, passage)
        return self._known_snippets[text, passage]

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
        tied[round(score, PLACES)].append(id)
    ranked = enumerate(sorted(tied, reverse=True), 1)
    return {id: (FUSION_RANK + 1) / (FUSION_RANK + rank) / 2 for rank, score in ranked for id in tied[score]}
